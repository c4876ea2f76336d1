#include "backend/cpu/floats.h"

#include "base/numeric.h"
#include "base/pages.h"

namespace kiai::cpu {

FloatArrays::FloatArrays(std::span<const std::size_t> sizes) {
  std::size_t floats = 0;
  for (const std::size_t size : sizes) {
    starts_.push_back(floats);
    floats += round_up<std::size_t>(size, kLineFloats);
  }
  const bool is_large = floats * sizeof(float) >= kHugePage / 8;
  const std::size_t unit = is_large ? kHugePage : kLineFloats * sizeof(float);
  const std::size_t bytes = round_up(floats * sizeof(float), unit);
  const std::align_val_t alignment{unit};
  memory_ = {static_cast<float*>(::operator new(bytes, alignment)), Release{alignment}};
  if (is_large) advise_huge_pages(memory_.get(), bytes);
}

}  // namespace kiai::cpu
