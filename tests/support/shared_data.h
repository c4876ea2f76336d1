// Test data that lies beside the repository, and that a checkout may lack.
#pragma once

#include <gtest/gtest.h>

#include "base/io/files.h"

namespace kiai::test {

inline Path shared_path(const Path& relative) {
  return (Path(KIAI_SOURCE_DIR) / ".." / "shared" / relative).lexically_normal();
}

}  // namespace kiai::test

// A macro, because skipping returns from the test.
#define KIAI_SKIP_WITHOUT_SHARED(relative)                         \
  if (!std::filesystem::exists(kiai::test::shared_path(relative))) \
  GTEST_SKIP() << "this test needs " << kiai::test::shared_path(relative)
