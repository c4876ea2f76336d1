#include "backend/cuda/fused/schedule.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backend/cuda/kernels/board_args.h"

namespace kiai::cuda::fused {
namespace {

bool is_whole_board_norm(const Op* op) {
  const auto* norm = std::get_if<RmsNorm>(op);
  return norm != nullptr && norm->whole_board;
}

class StageBuilder {
 public:
  explicit StageBuilder(const Graph& graph)
      : graph_(graph), readers_(graph.tensor_count()), is_absorbed_(graph.tensor_count()) {
    for (TensorId tensor = Graph::result_of(0); tensor < graph.tensor_count(); ++tensor) {
      for (const TensorId operand : operands_of(*graph.maker_of(tensor))) {
        readers_[operand].push_back(tensor);
      }
    }
  }

  std::vector<Stage> build() && {
    defer(BoardStage::kReceive);
    for (TensorId tensor = Graph::result_of(0); tensor < graph_.tensor_count(); ++tensor) {
      if (!is_absorbed_[tensor]) add(tensor);
    }
    defer(BoardStage::kSend);
    flush();
    return std::move(stages_);
  }

 private:
  void add(TensorId tensor) {
    const Op* op = graph_.maker_of(tensor);
    if (!graph_.shape(tensor).spatial) return defer(tensor);
    if (is_whole_board_norm(op)) defer(tensor);
    const auto is_deferred = [&](TensorId other) {
      return std::ranges::count(deferred_, other) > 0;
    };
    if (is_deferred(BoardStage::kReceive) || is_deferred(tensor) ||
        std::ranges::any_of(operands_of(*op), is_deferred)) {
      flush();
    }
    if (std::holds_alternative<Conv>(*op)) {
      stages_.emplace_back(absorb_readers(tensor));
    } else {
      stages_.emplace_back(LoneStage{tensor});
    }
  }

  ConvStage absorb_readers(TensorId conv) {
    ConvStage stage{.conv = conv, .output = conv};
    if (readers_[conv].size() == 1 && std::ranges::count(graph_.outputs(), conv) == 0) {
      const TensorId reader = readers_[conv].front();
      const auto* product = std::get_if<Multiply>(graph_.maker_of(reader));
      // The other operand must exist by now.
      if (product != nullptr && std::min(product->input, product->other) < conv) {
        stage.gate = std::min(product->input, product->other);
        stage.output = reader;
        is_absorbed_[reader] = true;
      }
    }
    const std::vector<TensorId>& readers = readers_[stage.output];
    const auto norm = std::ranges::find_if(readers, [&](TensorId reader) {
      return std::holds_alternative<Affine>(*graph_.maker_of(reader));
    });
    if (norm != readers.end()) {
      stage.normed = *norm;
      is_absorbed_[*norm] = true;
    }
    if (readers.size() == (norm == readers.end() ? 0U : 1U)) stage.output = kNoTensor;
    return stage;
  }

  // Steps wait until a spatial op needs one, so that as many as possible share a launch.
  void defer(TensorId step) {
    if (deferred_.size() == kMaxBoardSteps) flush();
    deferred_.push_back(step);
  }

  void flush() { stages_.emplace_back(BoardStage{std::exchange(deferred_, {})}); }

  const Graph& graph_;
  std::vector<std::vector<TensorId>> readers_;
  std::vector<bool> is_absorbed_;
  std::vector<TensorId> deferred_;
  std::vector<Stage> stages_;
};

// The spatial tensors that a stage reads or writes.
std::vector<TensorId> spatial_tensors_of(const Graph& graph, const Stage& stage) {
  std::vector<TensorId> tensors;
  const auto add_operands = [&](TensorId op) {
    std::ranges::copy(operands_of(*graph.maker_of(op)), std::back_inserter(tensors));
  };
  if (const auto* conv = std::get_if<ConvStage>(&stage)) {
    tensors = {conv->gate, conv->output, conv->normed};
    add_operands(conv->conv);
  } else if (const auto* lone = std::get_if<LoneStage>(&stage)) {
    tensors = {lone->op};
    add_operands(lone->op);
  } else {
    for (const TensorId step : std::get<BoardStage>(stage).steps) {
      if (step == BoardStage::kReceive) tensors.push_back(kPlanesTensor);
      if (step >= Graph::result_of(0)) add_operands(step);
    }
  }
  std::erase_if(tensors, [&](TensorId tensor) {
    return tensor == kNoTensor || !graph.shape(tensor).spatial;
  });
  return tensors;
}

void place_spatial_tensors(const Graph& graph, Schedule& schedule) {
  std::vector<std::size_t> last_stage(graph.tensor_count());
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    for (const TensorId tensor : spatial_tensors_of(graph, schedule.stages[i]))
      last_stage[tensor] = i;
  }
  std::map<int, std::vector<TensorId>> tenants_by_width;
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    for (const TensorId tensor : spatial_tensors_of(graph, schedule.stages[i])) {
      if (schedule.first_plane[tensor] >= 0) continue;
      const int width = padded_channels(graph.shape(tensor).channels) / kUnitChannels;
      std::vector<TensorId>& tenants = tenants_by_width[width];
      const auto gone =
          std::ranges::find_if(tenants, [&](TensorId tenant) { return last_stage[tenant] < i; });
      if (gone == tenants.end()) {
        schedule.first_plane[tensor] = std::exchange(schedule.planes, schedule.planes + width);
        tenants.push_back(tensor);
      } else {
        schedule.first_plane[tensor] = schedule.first_plane[std::exchange(*gone, tensor)];
      }
    }
  }
}

}  // namespace

Schedule::Schedule(const Graph& graph)
    : stages(StageBuilder(graph).build()),
      first_plane(graph.tensor_count(), -1),
      first_float(graph.tensor_count(), -1) {
  place_spatial_tensors(graph, *this);
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    const Op* op = graph.maker_of(tensor);
    if (const auto* conv = std::get_if<Conv>(op)) gap = std::max(gap, conv->kernel / 2);
    const Shape shape = graph.shape(tensor);
    if (shape.spatial && !is_whole_board_norm(op)) continue;
    first_float[tensor] = floats;
    floats += padded_channels(shape.spatial ? 1 : shape.channels);
  }
}

}  // namespace kiai::cuda::fused
