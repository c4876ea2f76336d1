#include "backend/cpu/floats.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "base/numeric.h"

namespace kiai::cpu {

FloatArrays::FloatArrays(std::span<const std::size_t> sizes) {
  constexpr std::size_t kHugePage = 2 << 20;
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
#ifdef __linux__
  if (is_large) madvise(memory_.get(), bytes, MADV_HUGEPAGE);  // Only advice: it may be refused.
#endif
}

}  // namespace kiai::cpu
