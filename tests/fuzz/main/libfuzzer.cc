// The libFuzzer entry. Its last argument is a corpus folder with the name of a target; any other
// file is replayed through the target whose name starts the file's.
#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/io/files.h"
#include "fuzz/targets.h"

namespace {
const kiai::test::FuzzTarget* chosen_target = nullptr;
}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const kiai::Path input = (*argv)[*argc - 1];
  for (const kiai::test::FuzzTarget& target : kiai::test::fuzz_targets()) {
    if (input.filename().string().starts_with(target.name)) chosen_target = &target;
  }
  if (chosen_target == nullptr) throw kiai::Error("name a target last; see scripts/fuzz.sh");
  if (!std::filesystem::is_directory(input)) return 0;
  int count = 0;
  for (const std::string& seed : chosen_target->seeds()) {
    kiai::write_file_atomically(input / ("seed-" + std::to_string(++count)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_target->feed({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
