#include "train/torch/device_window.h"

#include <algorithm>

#include "train/torch/model.h"

namespace kiai {
namespace {

at::Tensor symmetry_table(BoardSize size) {
  const Geometry& geometry = Geometry::of(size);
  std::vector<std::int64_t> table;
  for (int symmetry = 0; symmetry < geometry.symmetry_count(); ++symmetry) {
    const std::span<const Point> turned = geometry.symmetry(symmetry);
    table.insert(table.end(), turned.begin(), turned.end());
    table.push_back(size.area());
  }
  return at::tensor(table).view({geometry.symmetry_count(), -1});
}

// Copies `values` into `ring` from slot `first` on, wrapping at its end.
template <class T>
void write_to_ring(const at::Tensor& ring, std::int64_t first, const std::vector<T>& values) {
  const at::Tensor flat = ring.view(-1);
  const at::Tensor source = at::from_blob(const_cast<T*>(values.data()), {std::ssize(values)},
                                          ring.options().device(at::kCPU));
  const std::int64_t start = first * ring.stride(0);
  const std::int64_t before_end = std::min(source.numel(), flat.numel() - start);
  flat.narrow(0, start, before_end).copy_(source.slice(0, 0, before_end));
  flat.narrow(0, 0, source.numel() - before_end).copy_(source.slice(0, before_end));
}

}  // namespace

DeviceWindow::DeviceWindow(BoardSize size, std::int64_t capacity, const at::TensorOptions& compute)
    : size_(size),
      grids_(at::empty({capacity, Rows::kGrids, size.area() + 1}, compute.dtype(at::kByte))),
      scalars_(at::empty({capacity, Rows::kScalars}, compute.dtype(at::kFloat))),
      symmetries_(symmetry_table(size).to(compute.device())),
      plane_table_(plane_table(compute)) {}

void DeviceWindow::store(const Rows& rows) {
  const std::int64_t first = stored_ % grids_.size(0);
  write_to_ring(grids_, first, rows.grids);
  write_to_ring(scalars_, first, rows.scalars);
  stored_ += rows.count();
}

TrainingBatch DeviceWindow::draw(std::span<const std::int64_t> rows, Random& random) const {
  const std::int64_t count = std::ssize(rows);
  // Pinned, so that the upload does not wait for the previous step.
  const at::Tensor host =
      at::empty({2, count}, at::TensorOptions(at::kLong).pinned_memory(grids_.is_cuda()));
  auto* picks = host.data_ptr<std::int64_t>();
  for (std::int64_t i = 0; i < count; ++i) {
    picks[i] = rows[i] % grids_.size(0);
    picks[count + i] = random.below(static_cast<int>(symmetries_.size(0)));
  }
  const at::Tensor picked = host.to(grids_.device(), at::kLong, /*non_blocking=*/true);

  const at::Tensor turns = symmetries_.index_select(0, picked[1]).unsqueeze(1);
  const at::Tensor grids =
      grids_.index_select(0, picked[0]).gather(2, turns.expand({-1, Rows::kGrids, -1}));
  const at::Tensor points = grids.narrow(2, 0, size_.area());
  const at::Tensor words = at::add(points.select(1, Rows::kPlanesLow).to(at::kInt),
                                   points.select(1, Rows::kPlanesHigh), 256);
  return {
      plane_table_.index_select(0, words.flatten()).view({count, size_.height, size_.width, -1}),
      grids, scalars_.index_select(0, picked[0])};
}

}  // namespace kiai
