#include "backend/cpu/sparse_conv.h"

#include <algorithm>

namespace kiai::backend::cpu {
namespace {

template <class T>
T* room_for(std::vector<T>& items, int count) {
  if (std::ssize(items) < count) items.resize(count);
  return items.data();
}

}  // namespace

void SparseConv::list_nonzeros(Rows input, int in_channels, go::BoardSize extent, int out_stride) {
  Term* const nonzeros = room_for(nonzeros_, extent.area() * in_channels);
  int* const first = room_for(first_nonzero_, extent.area() + 1);
  int count = 0;
  for (go::Point point = 0; point < extent.area(); ++point) {
    first[point] = count;
    int offset = extent.x_of(point) * in_channels * out_stride;
    for (const float value : std::span(input[point], in_channels)) {
      nonzeros[count] = {offset, value};
      count += value != 0 ? 1 : 0;  // A branch here could not be predicted.
      offset += out_stride;
    }
  }
  first[extent.area()] = count;
}

void SparseConv::run(Rows input, int in_channels, go::BoardSize extent, int kernel,
                     const float* weights, Rows output) {
  list_nonzeros(input, in_channels, extent, output.stride);
  Term* const terms = room_for(terms_, kernel * kernel * in_channels);
  const int radius = kernel / 2;
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) {
      const int left = std::max(x - radius, 0);
      const int right = std::min(x + radius + 1, extent.width);
      Term* next = terms;
      for (int row = std::max(y - radius, 0); row < std::min(y + radius + 1, extent.height);
           ++row) {
        const int shift = ((row - y + radius) * kernel + radius - x) * in_channels * output.stride;
        const int end = first_nonzero_[extent.point(right, row)];
        for (int i = first_nonzero_[extent.point(left, row)]; i < end; ++i) {
          *next++ = {nonzeros_[i].offset + shift, nonzeros_[i].factor};
        }
      }
      kernels_.combine(weights, {terms, next}, output[extent.point(x, y)], output.stride);
    }
  }
}

}  // namespace kiai::backend::cpu
