#include "train/learner/torch/device_window.h"

#include <algorithm>
#include <numeric>

#include "base/numeric.h"

namespace kiai::train {
namespace {

go::BoardSize canvas_for(std::span<const Slot> slots) {
  go::BoardSize canvas = slots.front().size();
  for (const Slot slot : slots) {
    canvas = {std::max(canvas.width, slot.size().width),
              std::max(canvas.height, slot.size().height)};
  }
  return canvas;
}

void append(at::Tensor& table, const at::Tensor& rows) {
  table = table.defined() ? at::cat({table, rows}) : rows;
}

template <class T>
at::Tensor upload(std::span<const T> values, at::Device device) {
  return at::from_blob(const_cast<T*>(values.data()), {std::ssize(values)},
                       at::TensorOptions(c10::CppTypeToScalarType<T>::value))
      .to(device);
}

}  // namespace

DeviceWindow::DeviceWindow(const data::RowLayout& layout, go::BoardSize largest,
                           std::int64_t capacity, const at::TensorOptions& compute)
    : grids_(at::empty({capacity, layout.grids, largest.area() + 1}, compute.dtype(at::kByte))),
      scalars_(at::empty({capacity, layout.scalars}, compute.dtype(at::kFloat))),
      bits_(at::tensor({1, 2, 4, 8, 16, 32, 64, 128}).to(grids_.options())),
      planes_(layout.planes),
      compute_type_(compute.dtype().toScalarType()) {}

DeviceWindow::Placements::Range DeviceWindow::Placements::of(go::BoardSize board,
                                                             const BySize<Symmetries>& symmetries,
                                                             go::BoardSize canvas,
                                                             at::Device device) {
  Range& range = by_size_[{board.width, board.height}];
  if (range.count > 0) return range;
  const Symmetries& turns = symmetries.at({board.width, board.height});
  range = {sources_.defined() ? static_cast<int>(sources_.size(0)) : 0,
           static_cast<int>(turns.size())};
  std::vector<std::int64_t> sources;
  for (const std::vector<int>& turn : turns) {
    for (int y = 0; y < canvas.height; ++y) {
      for (int x = 0; x < canvas.width; ++x) {
        const bool is_on_board = x < board.width && y < board.height;
        sources.push_back(is_on_board ? turn[board.point(x, y)] : -1);
      }
    }
    sources.push_back(board.area());
  }
  append(sources_, at::tensor(sources).view({range.count, -1}).to(device));
  append(facts_, Boards::alike(range.count, board).facts.to(device));
  return range;
}

void DeviceWindow::store(const data::Rows& rows, std::span<const Slot> slots) {
  Symmetries& turns = symmetries_[{rows.size.width, rows.size.height}];
  if (turns.empty()) turns = rows.symmetries();
  const at::Device device = grids_.device();
  std::vector<std::int64_t> numbers(slots.size());
  std::ranges::transform(slots, numbers.begin(), &Slot::number);
  const at::Tensor places = upload<std::int64_t>(numbers, device);
  const std::int64_t length = rows.size.area() + 1;
  grids_.narrow(2, 0, length)
      .index_copy_(0, places,
                   upload<std::uint8_t>(rows.grids, device).view({-1, grids_.size(1), length}));
  scalars_.index_copy_(0, places, upload<float>(rows.scalars, device).view({-1, scalars_.size(1)}));
}

TrainingBatch DeviceWindow::draw(std::span<const Slot> slots, Random& random) {
  const std::int64_t count = std::ssize(slots);
  const go::BoardSize canvas = canvas_for(slots);
  Placements& placements = by_canvas_[{canvas.width, canvas.height}];
  // Pinned, so that the upload does not wait for the previous step.
  const at::Tensor host =
      at::empty({2, count}, at::TensorOptions(at::kLong).pinned_memory(grids_.is_cuda()));
  auto* picks = host.data_ptr<std::int64_t>();
  bool is_mixed = false;
  for (std::int64_t i = 0; i < count; ++i) {
    const Placements::Range range =
        placements.of(slots[i].size(), symmetries_, canvas, grids_.device());
    picks[i] = slots[i].number();
    picks[count + i] = range.first + random.below(range.count);
    is_mixed |= slots[i].size() != canvas;
  }
  const at::Tensor picked = host.to(grids_.device(), at::kLong, /*non_blocking=*/true);

  Boards boards{placements.facts().index_select(0, picked[1])};
  const at::Tensor sources = placements.sources().index_select(0, picked[1]).unsqueeze(1);
  const at::Tensor grids =
      grids_.index_select(0, picked[0])
          .gather(2, (is_mixed ? sources.clamp_min(0) : sources).expand({-1, grids_.size(1), -1}));
  if (is_mixed) {
    const at::Tensor is_real = sources >= 0;
    grids.mul_(is_real);
    boards.on_board =
        is_real.slice(2, 0, -1).contiguous().view({count, 1, canvas.height, canvas.width});
  }
  return {unpack_planes(grids).view({count, canvas.height, canvas.width, -1}), grids,
          scalars_.index_select(0, picked[0]), boards};
}

at::Tensor DeviceWindow::pack(const TrainingBatch& batch) {
  std::vector<at::Tensor> columns{batch.grids.flatten(1), batch.scalars.view(at::kByte),
                                  batch.boards.facts.view(at::kByte)};
  if (batch.boards.are_mixed()) columns.push_back(batch.boards.on_board.flatten(1).to(at::kByte));
  return at::cat(columns, 1);
}

std::vector<std::int64_t> DeviceWindow::packed_widths(go::BoardSize canvas, bool is_mixed) const {
  constexpr std::int64_t kFloatBytes = sizeof(float);
  return {grids_.size(1) * (canvas.area() + 1), scalars_.size(1) * kFloatBytes,
          Boards::alike(1, canvas).facts.numel() * kFloatBytes, is_mixed ? canvas.area() : 0};
}

at::Tensor DeviceWindow::room_for(std::int64_t rows, go::BoardSize canvas, bool is_mixed) const {
  const std::vector<std::int64_t> widths = packed_widths(canvas, is_mixed);
  return at::empty({rows, std::reduce(widths.begin(), widths.end())}, grids_.options());
}

TrainingBatch DeviceWindow::unpack(const at::Tensor& packed, go::BoardSize canvas,
                                   bool is_mixed) const {
  const std::int64_t count = packed.size(0);
  std::vector<at::Tensor> columns = packed.split_with_sizes(packed_widths(canvas, is_mixed), 1);
  for (at::Tensor& column : columns) column = column.clone(at::MemoryFormat::Contiguous);
  const at::Tensor grids = columns[0].view({count, grids_.size(1), -1});
  Boards boards{columns[2].view(at::kFloat)};
  if (is_mixed) boards.on_board = (columns[3] != 0).view({count, 1, canvas.height, canvas.width});
  return {unpack_planes(grids).view({count, canvas.height, canvas.width, -1}), grids,
          columns[1].view(at::kFloat), boards};
}

at::Tensor DeviceWindow::unpack_planes(const at::Tensor& grids) const {
  const at::Tensor bytes =
      grids.slice(1, 0, ceil_div(planes_, 8)).slice(2, 0, -1).transpose(1, 2).contiguous();
  const at::Tensor are_set = at::bitwise_and(bytes.unsqueeze(3), bits_) != 0;
  return are_set.flatten(2).flatten(0, 1).narrow(1, 0, planes_).to(compute_type_);
}

}  // namespace kiai::train
