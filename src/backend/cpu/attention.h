// The Attention op, as two matrix products for each head.
#pragma once

#include <cstdint>

#include "backend/cpu/floats.h"
#include "backend/cpu/kernels.h"

namespace kiai::backend::cpu {

// One thread's room for attention whose keys and values have at most `widest` floats.
class Attender {
 public:
  Attender(const Kernels& kernels, go::BoardSize size, int widest);

  // One board. `rotations` holds the rotation_table.
  void run(const net::Attention& attention, const float* rotations, Rows input, Rows output) const;

 private:
  enum Array : std::uint8_t { kKeys, kValues, kQueries, kShares, kMixed };

  void rotate(const net::Attention& attention, const float* rotations, int key_head,
              go::Point point, const float* from, float factor, float* to) const;
  void pack_keys_and_values(const net::Attention& attention, const float* rotations, int key_head,
                            Rows input) const;
  void attend(const net::Attention& attention, const float* rotations, int head, Rows input,
              Rows output) const;

  const Kernels& kernels_;
  go::BoardSize size_;
  FloatArrays memory_;
};

}  // namespace kiai::backend::cpu
