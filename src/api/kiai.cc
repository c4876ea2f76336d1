// The border between C and C++: arguments are checked here, and nothing that is thrown passes.
#include "api/kiai.h"

#include <array>
#include <new>
#include <utility>

#include "api/embedded_engine.h"
#include "net/model/named_nets.h"

struct kiai_engine {
  kiai::api::EmbeddedEngine core;
  std::atomic<bool> is_busy = false;
};

namespace kiai::api {
namespace {

// Fixed, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};

kiai_status fail_with(kiai_status status, std::string_view reason) noexcept {
  std::size_t length = std::min(reason.size(), last_error.size() - 1);
  // Not in the middle of a character.
  while (length > 0 && length < reason.size() && (reason[length] & 0xc0) == 0x80) --length;
  last_error[reason.copy(last_error.data(), length)] = 0;
  return status;
}

kiai_status guarded(const auto& action) noexcept {
  try {
    action();
    return KIAI_OK;
  } catch (const UsageError& error) {
    return fail_with(KIAI_BAD_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return fail_with(KIAI_OUT_OF_MEMORY, "out of memory; lower memory-mb or cache-mb");
  } catch (const std::exception& error) {
    return fail_with(KIAI_FAILED, error.what());
  } catch (...) {
    return fail_with(KIAI_FAILED, "a callback threw an exception");
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw UsageError(std::string(name) + " is NULL");
  return pointer;
}

kiai_status with_engine(kiai_engine* engine, const auto& action) noexcept {
  if (engine == nullptr) return fail_with(KIAI_BAD_ARGUMENT, "engine is NULL");
  if (engine->is_busy.exchange(true)) {
    return fail_with(KIAI_BAD_ARGUMENT,
                     "the engine is in another call; only kiai_cancel may overlap");
  }
  const kiai_status status = guarded([&] { action(engine->core); });
  engine->is_busy = false;
  return status;
}

}  // namespace
}  // namespace kiai::api

using kiai::api::EmbeddedEngine;
using kiai::api::required;
using kiai::api::with_engine;

int32_t kiai_api_version() { return KIAI_API_VERSION; }

const char* kiai_version() { return KIAI_VERSION; }

const char* kiai_last_error() { return kiai::api::last_error.data(); }

kiai_status kiai_create(const char* net, const char* const* options, kiai_engine** engine) {
  return kiai::api::guarded([&] {
    *required(engine, "engine") = nullptr;
    std::vector<std::string> assignments;
    for (; options != nullptr && *options != nullptr; ++options) assignments.emplace_back(*options);
    const kiai::api::EmbeddedSetup setup(assignments);
    *engine = new kiai_engine{{setup, net != nullptr ? net : kiai::net::kBuiltInNet}};
  });
}

void kiai_destroy(kiai_engine* engine) { delete engine; }

kiai_status kiai_new_game(kiai_engine* engine, int32_t width, int32_t height, const char* rules,
                          float komi) {
  return with_engine(engine, [&](EmbeddedEngine& core) {
    core.new_game({width, height}, rules != nullptr ? rules : "chinese", komi);
  });
}

kiai_status kiai_load_game(kiai_engine* engine, const char* bytes, size_t size) {
  return with_engine(
      engine, [&](EmbeddedEngine& core) { core.load_game({required(bytes, "bytes"), size}); });
}

kiai_status kiai_set_stones(kiai_engine* engine, const int8_t* stones, size_t count,
                            int32_t to_move) {
  return with_engine(engine, [&](EmbeddedEngine& core) {
    core.set_stones({required(stones, "stones"), count}, to_move);
  });
}

kiai_status kiai_play(kiai_engine* engine, int32_t color, int32_t move) {
  return with_engine(engine, [&](EmbeddedEngine& core) { core.play(color, move); });
}

kiai_status kiai_undo(kiai_engine* engine) {
  return with_engine(engine, [](EmbeddedEngine& core) { core.undo(); });
}

kiai_status kiai_get_position(kiai_engine* engine, kiai_position* position) {
  return with_engine(
      engine, [&](EmbeddedEngine& core) { *required(position, "position") = core.position(); });
}

kiai_status kiai_evaluate(kiai_engine* engine, kiai_evaluation* evaluation) {
  return with_engine(
      engine, [&](EmbeddedEngine& core) { *required(evaluation, "evaluation") = core.evaluate(); });
}

kiai_status kiai_search(kiai_engine* engine, int64_t visits, double seconds,
                        int32_t (*progress)(const kiai_report*, void* context), void* context,
                        kiai_report* report) {
  return with_engine(engine, [&](EmbeddedEngine& core) {
    required(report, "report");
    std::function<bool(const kiai_report&)> should_stop;
    if (progress != nullptr) {
      should_stop = [&](const kiai_report& so_far) { return progress(&so_far, context) != 0; };
    }
    *report = core.search(visits, seconds, should_stop);
  });
}

void kiai_cancel(kiai_engine* engine) {
  if (engine != nullptr) engine->core.cancel();
}
