#include "train/torch/device_window.h"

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

template <class T>
at::Tensor upload(std::span<const T> values, at::Device device) {
  return at::from_blob(const_cast<T*>(values.data()), {std::ssize(values)},
                       at::TensorOptions(c10::CppTypeToScalarType<T>::value))
      .to(device);
}

}  // namespace

DeviceWindow::DeviceWindow(BoardSize largest, int planes, std::int64_t capacity,
                           const at::TensorOptions& compute)
    : grids_(at::empty({capacity, Rows::kGrids, largest.area() + 1}, compute.dtype(at::kByte))),
      scalars_(at::empty({capacity, Rows::kScalars}, compute.dtype(at::kFloat))),
      plane_table_(plane_table(planes, compute)) {}

const at::Tensor& DeviceWindow::symmetries_of(BoardSize size) {
  at::Tensor& table = symmetries_[{size.width, size.height}];
  if (!table.defined()) table = symmetry_table(size).to(grids_.device());
  return table;
}

void DeviceWindow::store(const Rows& rows, std::span<const std::int64_t> slots) {
  const at::Device device = grids_.device();
  const at::Tensor places = upload(slots, device);
  const std::int64_t length = rows.size.area() + 1;
  grids_.narrow(2, 0, length)
      .index_copy_(0, places,
                   upload<std::uint8_t>(rows.grids, device).view({-1, Rows::kGrids, length}));
  scalars_.index_copy_(0, places, upload<float>(rows.scalars, device).view({-1, Rows::kScalars}));
}

TrainingBatch DeviceWindow::draw(const BatchPart& part, Random& random) {
  const std::int64_t count = std::ssize(part.slots);
  const at::Tensor& symmetries = symmetries_of(part.size);
  // Pinned, so that the upload does not wait for the previous step.
  const at::Tensor host =
      at::empty({2, count}, at::TensorOptions(at::kLong).pinned_memory(grids_.is_cuda()));
  auto* picks = host.data_ptr<std::int64_t>();
  for (std::int64_t i = 0; i < count; ++i) {
    picks[i] = part.slots[i];
    picks[count + i] = random.below(static_cast<int>(symmetries.size(0)));
  }
  const at::Tensor picked = host.to(grids_.device(), at::kLong, /*non_blocking=*/true);

  const at::Tensor turns = symmetries.index_select(0, picked[1]).unsqueeze(1);
  const at::Tensor grids =
      grids_.index_select(0, picked[0]).gather(2, turns.expand({-1, Rows::kGrids, -1}));
  const at::Tensor points = grids.narrow(2, 0, part.size.area());
  const at::Tensor words = at::add(points.select(1, Rows::kPlanesLow).to(at::kInt),
                                   points.select(1, Rows::kPlanesHigh), 256);
  return {plane_table_.index_select(0, words.flatten())
              .view({count, part.size.height, part.size.width, -1}),
          grids, scalars_.index_select(0, picked[0])};
}

}  // namespace kiai
