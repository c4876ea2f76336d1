// The table of back ends. The --backend option, `auto`, `kiai doctor` and the agreement tests all
// read it, so a new back end needs only a folder of its own and a line in the list below.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.h"

// Each line names an enumerator of BackendKind, and the function in the back end's folder that
// returns its BackendEntry. `auto` tries them in this order.
// clang-format off
#define KIAI_BACKENDS(X)   \
  X(kCuda, cuda_entry)     \
  X(kOpenCl, opencl_entry) \
  X(kCpu, cpu_entry)       \
  X(kReference, reference_entry)
// clang-format on

namespace kiai::backend {

struct BackendConfig;

#define KIAI_BACKEND_KIND(kind, entry) kind,
enum class BackendKind : std::uint8_t { kAuto, KIAI_BACKENDS(KIAI_BACKEND_KIND) };
#undef KIAI_BACKEND_KIND

// Only `name`, `title` and `open` must be given. A function that needs a missing driver or device
// throws NoDevice; one that finds a device that cannot be used throws Error.
struct BackendEntry {
  std::string_view name;   // As given to --backend, and as in BackendInfo.
  std::string_view title;  // For messages: "CUDA".
  // One device, with no checks for faults around it.
  std::unique_ptr<Backend> (*open)(const BackendConfig& config, int device) = nullptr;
  // The same device, to redo the positions that overflow fp16. If this is null, the CPU does that.
  std::unique_ptr<Backend> (*open_in_fp32)(const BackendConfig& config, int device) = nullptr;

  std::vector<Precision> precisions{Precision::kFp32};
  // Those that it honours of "gpus", "instructions", "kernels", "shared-kb" and "tile".
  std::vector<std::string_view> options;
  // Throws, with the cause, if the kernels lack one of the graph's ops.
  void (*require_support)(const net::Graph& graph) = [](const net::Graph& /*graph*/) {};
  // Whether kiai's own code runs the net on the calling thread. Then every core can run a batch,
  // and there is no device or driver to compare with the reference.
  bool runs_on_host = false;

  int (*count_devices)() = [] { return 1; };
  // The devices that `auto` times against the others. Null if it runs only when it is named.
  std::vector<int> (*devices_for_auto)() = nullptr;
  // Whether this device is so fast that `auto` need not time it.
  bool (*needs_no_timing)(int device) = [](int /*device*/) { return false; };

  BackendKind kind = BackendKind::kAuto;  // The table fills it in.

  bool has(Precision precision) const;
  // Why it cannot honour the options that are set, if it cannot.
  std::optional<std::string> objection_to(const BackendConfig& config) const;
};

#define KIAI_BACKEND_ENTRY(kind, entry) BackendEntry entry();
KIAI_BACKENDS(KIAI_BACKEND_ENTRY)
#undef KIAI_BACKEND_ENTRY

const std::vector<BackendEntry>& backend_table();
// `kind` is not kAuto.
const BackendEntry& entry_of(BackendKind kind);

}  // namespace kiai::backend
