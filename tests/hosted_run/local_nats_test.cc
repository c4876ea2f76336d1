#include "hosting/local_nats.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace kiai {
namespace {

// Otherwise the tests that need it would only skip.
TEST(FindNatsServer, FindsTheOneThatTheScriptsUnpack) {
  if (!std::filesystem::exists(KIAI_BINARY_DIR "/nats-server")) {
    GTEST_SKIP() << "test.sh has unpacked no nats-server";
  }
  EXPECT_NO_THROW(hosting::find_nats_server());
}

}  // namespace
}  // namespace kiai
