#include "backend/cuda/fused/schedule.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backend/cuda/kernels/board_args.h"
#include "net/graph/buffers.h"

namespace kiai::backend::cuda::fused {
namespace {

bool is_whole_board_norm(const net::Op* op) {
  const auto* norm = std::get_if<net::RmsNorm>(op);
  return norm != nullptr && norm->whole_board;
}

class StageBuilder {
 public:
  StageBuilder(const net::Graph& graph, const Int8Ranges& ranges)
      : graph_(graph),
        ranges_(ranges),
        reads_int8_(graph.tensor_count()),
        readers_(net::readers_of_tensors(graph)),
        is_absorbed_(graph.tensor_count()) {}

  std::vector<Stage> build() && {
    defer(BoardStage::kReceive);
    for (net::TensorId tensor = net::Graph::result_of(0); tensor < graph_.tensor_count();
         ++tensor) {
      if (!is_absorbed_[tensor]) add(tensor);
    }
    defer(BoardStage::kSend);
    flush();
    return std::move(stages_);
  }

 private:
  void add(net::TensorId tensor) {
    const net::Op* op = graph_.maker_of(tensor);
    if (!graph_.shape(tensor).spatial) return defer(tensor);
    if (is_whole_board_norm(op)) defer(tensor);
    const auto is_deferred = [&](net::TensorId other) {
      return std::ranges::count(deferred_, other) > 0;
    };
    if (is_deferred(BoardStage::kReceive) || is_deferred(tensor) ||
        std::ranges::any_of(net::operands_of(*op), is_deferred)) {
      flush();
    }
    if (std::holds_alternative<net::Conv>(*op)) {
      stages_.emplace_back(absorb_readers(tensor));
    } else if (!add_chains(tensor)) {
      stages_.emplace_back(LoneStage{tensor});
    }
  }

  bool add_chains(net::TensorId first) {
    const std::vector<ChainStage> chains = find_chains(graph_, readers_, first);
    if (chains.empty()) return false;
    for (const ChainStage& chain : chains) {
      stages_.emplace_back(chain);
      if (chain.qkv) stages_.emplace_back(ChainAttentionStage{chain.qkv->attention});
    }
    std::fill(is_absorbed_.begin() + first, is_absorbed_.begin() + chains.back().output + 1, true);
    return true;
  }

  ConvStage absorb_readers(net::TensorId conv) {
    ConvStage stage{.conv = conv, .reads_int8 = reads_int8_[conv], .output = conv};
    if (readers_[conv].size() == 1 && std::ranges::count(graph_.outputs(), conv) == 0) {
      const net::TensorId reader = readers_[conv].front();
      const auto* product = std::get_if<net::Multiply>(graph_.maker_of(reader));
      // The other operand must exist by now.
      if (product != nullptr && std::min(product->input, product->other) < conv) {
        stage.gate = std::min(product->input, product->other);
        stage.output = reader;
        is_absorbed_[reader] = true;
      }
    }
    const std::vector<net::TensorId>& readers = readers_[stage.output];
    const auto norm = std::ranges::find_if(readers, [&](net::TensorId reader) {
      return std::holds_alternative<net::Affine>(*graph_.maker_of(reader));
    });
    if (norm != readers.end()) {
      stage.norm = stage.normed = *norm;
      is_absorbed_[*norm] = true;
    }
    choose_stores(stage);
    return stage;
  }

  void choose_stores(ConvStage& stage) {
    const net::TensorId last = stage.norm != net::kNoTensor ? stage.norm : stage.output;
    for (const net::TensorId reader : readers_[last]) {
      const auto* conv = std::get_if<net::Conv>(graph_.maker_of(reader));
      if (!ranges_.contains(last) || conv == nullptr || conv->kernel != 3 || conv->skip == last)
        continue;
      reads_int8_[reader] = true;
      stage.int8 = last;
    }
    for (net::TensorId* stored : {&stage.output, &stage.normed}) {
      const auto needs_no_copy = [&](net::TensorId reader) {
        return reader == stage.norm ||
               (reads_int8_[reader] &&
                std::get<net::Conv>(*graph_.maker_of(reader)).input == *stored);
      };
      if (*stored != net::kNoTensor && std::ranges::all_of(readers_[*stored], needs_no_copy)) {
        *stored = net::kNoTensor;
      }
    }
  }

  // Steps wait until a spatial op needs one, so that as many as possible share a launch.
  void defer(net::TensorId step) {
    if (deferred_.size() == kMaxBoardSteps) flush();
    deferred_.push_back(step);
  }

  void flush() { stages_.emplace_back(BoardStage{std::exchange(deferred_, {})}); }

  const net::Graph& graph_;
  const Int8Ranges& ranges_;
  std::vector<bool> reads_int8_;
  Readers readers_;
  std::vector<bool> is_absorbed_;
  std::vector<net::TensorId> deferred_;
  std::vector<Stage> stages_;
};

// A spatial tensor as it is stored: its id, and whether in INT8.
using Stored = std::pair<net::TensorId, bool>;

// What a stage reads or writes.
std::vector<Stored> stored_tensors_of(const net::Graph& graph, const Stage& stage) {
  std::vector<Stored> tensors;
  const auto add = [&](net::TensorId tensor, bool is_int8 = false) {
    if (tensor != net::kNoTensor && graph.shape(tensor).spatial)
      tensors.emplace_back(tensor, is_int8);
  };
  const auto add_operands = [&](net::TensorId op) {
    for (const net::TensorId operand : net::operands_of(*graph.maker_of(op))) add(operand);
  };
  if (const auto* fused = std::get_if<ConvStage>(&stage)) {
    const auto& conv = std::get<net::Conv>(*graph.maker_of(fused->conv));
    for (const net::TensorId tensor : {conv.skip, fused->gate, fused->output, fused->normed})
      add(tensor);
    add(conv.input, fused->reads_int8);
    add(fused->int8, true);
  } else if (const auto* chain = std::get_if<ChainStage>(&stage)) {
    add(chain->input);
    add(chain->output);
    if (chain->feed_forward) {
      add_operands(chain->feed_forward->projection);
      add(chain->feed_forward->hidden);
    }
    if (chain->bottleneck) {
      add(std::get<net::Conv>(*graph.maker_of(chain->bottleneck->up)).skip);
      add(chain->bottleneck->up);
      add(chain->bottleneck->outer_norm);
    }
    if (chain->qkv) add(chain->qkv->conv);
  } else if (const auto* attention = std::get_if<ChainAttentionStage>(&stage)) {
    add(attention->op);
    add_operands(attention->op);
  } else if (const auto* lone = std::get_if<LoneStage>(&stage)) {
    add(lone->op);
    add_operands(lone->op);
  } else {
    for (const net::TensorId step : std::get<BoardStage>(stage).steps) {
      if (step == BoardStage::kReceive) add(net::kPlanesTensor);
      if (step >= net::Graph::result_of(0)) add_operands(step);
    }
  }
  return tensors;
}

// A convolution's threads each read the skip where they then write, so a result may replace it.
Stored skip_of(const net::Graph& graph, const Stage& stage) {
  const auto* fused = std::get_if<ConvStage>(&stage);
  if (fused == nullptr) return {net::kNoTensor, false};
  const auto& conv = std::get<net::Conv>(*graph.maker_of(fused->conv));
  return {conv.skip == conv.input ? net::kNoTensor : conv.skip, false};
}

void place_spatial_tensors(const net::Graph& graph, Schedule& schedule) {
  const auto place_of = [&](Stored tensor) -> int& {
    return (tensor.second ? schedule.first_int8_plane : schedule.first_plane)[tensor.first];
  };
  std::map<Stored, std::size_t> last_stage;
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    for (const Stored& tensor : stored_tensors_of(graph, schedule.stages[i]))
      last_stage[tensor] = i;
  }
  std::map<int, std::vector<Stored>> tenants_by_width;
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    for (const Stored& tensor : stored_tensors_of(graph, schedule.stages[i])) {
      if (place_of(tensor) >= 0 || tensor.first == net::kPlanesTensor) continue;
      const int width = padded_channels(graph.shape(tensor.first).channels) / kUnitChannels /
                        (tensor.second ? 2 : 1);
      std::vector<Stored>& tenants = tenants_by_width[width];
      auto gone = std::ranges::find(tenants, skip_of(graph, schedule.stages[i]));
      if (gone == tenants.end() || last_stage[*gone] > i || tensor.second) {
        gone = std::ranges::find_if(tenants, [&](Stored tenant) { return last_stage[tenant] < i; });
      }
      if (gone == tenants.end()) {
        place_of(tensor) = std::exchange(schedule.planes, schedule.planes + width);
        tenants.push_back(tensor);
      } else {
        place_of(tensor) = place_of(std::exchange(*gone, tensor));
      }
    }
  }
}

void choose_gaps(const net::Graph& graph, Schedule& schedule) {
  bool planes_are_apart = true;
  for (const net::Op& op : graph.ops()) {
    const auto* conv = std::get_if<net::Conv>(&op);
    const bool convolves_planes = conv != nullptr && conv->input == net::kPlanesTensor;
    planes_are_apart &=
        std::ranges::count(net::operands_of(op), net::kPlanesTensor) == (convolves_planes ? 1 : 0);
    int& gap = convolves_planes ? schedule.input_gap : schedule.gap;
    if (conv != nullptr) gap = std::max(gap, conv->kernel / 2);
  }
  schedule.input_gap = std::max(schedule.input_gap, schedule.gap);
  if (!planes_are_apart) schedule.gap = schedule.input_gap;
}

// Whether the op's result shrinks in step with its inputs and its bias.
bool can_be_scaled(const net::Op& op) {
  if (const auto* conv = std::get_if<net::Conv>(&op)) {
    return conv->activation != net::Activation::kSigmoid;
  }
  if (const auto* affine = std::get_if<net::Affine>(&op)) {
    return affine->activation != net::Activation::kSigmoid;
  }
  return std::holds_alternative<net::Pool>(op) || std::holds_alternative<net::Flatten>(op);
}

}  // namespace

Schedule::Schedule(const net::Graph& graph, const Int8Ranges& ranges)
    : stages(StageBuilder(graph, ranges).build()),
      first_plane(graph.tensor_count(), -1),
      first_int8_plane(graph.tensor_count(), -1),
      first_float(graph.tensor_count(), -1),
      reads_int8(graph.tensor_count()) {
  place_spatial_tensors(graph, *this);
  choose_gaps(graph, *this);
  // KataGo's factor (applyScale8ToReduceActivations in its desc.cpp), so its nets may rely on it.
  if (std::ranges::all_of(graph.ops(), can_be_scaled)) scale = 0.125F;
  for (const Stage& stage : stages) {
    if (const auto* conv = std::get_if<ConvStage>(&stage))
      reads_int8[conv->conv] = conv->reads_int8;
  }
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    const net::Op* op = graph.maker_of(tensor);
    const net::Shape shape = graph.shape(tensor);
    if (shape.spatial && !is_whole_board_norm(op)) continue;
    first_float[tensor] = floats;
    floats += padded_channels(shape.spatial ? 1 : shape.channels);
  }
}

}  // namespace kiai::backend::cuda::fused
