#include "emulator/fatbin.h"

#include <cstdint>
#include <cstring>

namespace kiai::emulator {
namespace {

// NVIDIA does not document these two. They are as nvcc 12.9 and 13.0 write them.
struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entry_bytes;
};

struct FatbinEntry {
  static constexpr int kPtx = 1;

  std::uint16_t kind;
  std::uint16_t unused;
  std::uint32_t header_bytes;
  std::uint64_t code_bytes;
  std::uint64_t also_unused;
  std::uint16_t minor;  // The version of the PTX language, or of the machine code's format.
  std::uint16_t major;
  std::uint32_t capability;

  int version() const { return 10 * major + minor; }
};

template <class T>
T read_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// CUDA 12.0 has PTX 8.0, and each release since has added a version, except for 12.6.
int newest_ptx(int driver_version) {
  const int release = driver_version / 1000 * 10 + driver_version % 1000 / 10;
  return release - (release >= 126 && release < 130 ? 41 : 40);
}

// Format 1.8 came with CUDA 12.8, for Blackwell. CUDA 13 writes it for all cards.
int newest_machine_format(int driver_version) { return driver_version < 12'080 ? 17 : 18; }

}  // namespace

CUresult check_fatbin(const void* fatbin, int capability, int driver_version) {
  const char* next = static_cast<const char*>(fatbin);
  const auto header = read_at<FatbinHeader>(next);
  if (header.magic != 0xBA55ED50) return CUDA_ERROR_INVALID_IMAGE;
  next += header.header_bytes;
  CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  for (const char* end = next + header.entry_bytes; next < end;) {
    const auto entry = read_at<FatbinEntry>(next);
    next += entry.header_bytes + entry.code_bytes;
    const int target = static_cast<int>(entry.capability);
    if (entry.kind == FatbinEntry::kPtx) {
      // For any card, so that a build for few cards can be tested on all.
      const bool is_known = entry.version() <= newest_ptx(driver_version);
      result = is_known ? CUDA_SUCCESS : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    } else if (target / 10 == capability / 10 && target <= capability) {
      const bool is_known = entry.version() <= newest_machine_format(driver_version);
      return is_known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
    }
  }
  return result;
}

}  // namespace kiai::emulator
