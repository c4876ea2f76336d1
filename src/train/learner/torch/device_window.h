// The sampling window: slots for packed rows on the training device, where batches are drawn,
// turned and unpacked. All its memory is reserved at the start.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/random.h"
#include "train/learner/learner.h"
#include "train/learner/torch/boards.h"

namespace kiai::train {

// On the canvas of boards.h, with zeros off the board.
struct TrainingBatch {
  at::Tensor planes;   // [batch][height][width][plane], in the compute type
  at::Tensor grids;    // [batch][grid][point, then pass], as bytes
  at::Tensor scalars;  // [batch][scalar]
  Boards boards;

  std::int64_t rows() const { return scalars.size(0); }
  TrainingBatch slice(std::int64_t begin, std::int64_t end) const {
    return {planes.slice(0, begin, end), grids.slice(0, begin, end), scalars.slice(0, begin, end),
            boards.slice(begin, end)};
  }

  std::vector<at::Tensor> tensors() const {
    return {planes, grids, scalars, boards.facts, boards.on_board};
  }
  static TrainingBatch of(std::span<const at::Tensor> tensors) {
    return {tensors[0], tensors[1], tensors[2], {tensors[3], tensors[4]}};
  }
};

class DeviceWindow {
 public:
  // `compute` names the device, and the type of the planes.
  DeviceWindow(const data::RowLayout& layout, go::BoardSize largest, std::int64_t capacity,
               const at::TensorOptions& compute);

  void store(const data::Rows& rows, std::span<const Slot> slots);
  TrainingBatch draw(std::span<const Slot> slots, Random& random);

  // A batch as it travels to another trainer: [row][byte], with the planes still as bits.
  static at::Tensor pack(const TrainingBatch& batch);
  at::Tensor room_for(std::int64_t rows, go::BoardSize canvas, bool is_mixed) const;
  TrainingBatch unpack(const at::Tensor& packed, go::BoardSize canvas, bool is_mixed) const;

 private:
  using Symmetries = std::vector<std::vector<int>>;
  template <class T>
  using BySize = std::map<std::pair<int, int>, T>;

  // Each way in which a board can lie on one canvas.
  class Placements {
   public:
    struct Range {
      int first = 0;
      int count = 0;
    };

    // One for each of the board's symmetries.
    Range of(go::BoardSize board, const BySize<Symmetries>& symmetries, go::BoardSize canvas,
             at::Device device);

    // [placement][point, then pass]: the place in a stored grid, or -1 off the board.
    const at::Tensor& sources() const { return sources_; }
    // [placement][BoardFact]
    const at::Tensor& facts() const { return facts_; }

   private:
    BySize<Range> by_size_;
    at::Tensor sources_;
    at::Tensor facts_;
  };

  // The bytes of a packed row's grids, scalars, facts and mask.
  std::vector<std::int64_t> packed_widths(go::BoardSize canvas, bool is_mixed) const;
  // [batch * point][plane]
  at::Tensor unpack_planes(const at::Tensor& grids) const;

  at::Tensor grids_;  // A smaller board takes the start of each grid.
  at::Tensor scalars_;
  BySize<Symmetries> symmetries_;  // Of every board that was stored.
  BySize<Placements> by_canvas_;
  at::Tensor bits_;  // Those of a byte.
  int planes_;
  at::ScalarType compute_type_;
};

}  // namespace kiai::train
