#include "protocol/compat/katago_devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "base/error.h"

namespace kiai::protocol {
namespace {

using Cards = std::vector<int>;
using Names = std::vector<std::string>;

const KataGoConfig::Entry* first_key_of(const KataGoConfig& config, const Names& prefixes,
                                        const Names& names, const Names& endings) {
  for (const std::string& ending : endings) {
    for (const std::string& prefix : prefixes) {
      for (const std::string& name : names) {
        const auto* entry = config.find(fmt::format("{}{}{}", prefix, name, ending));
        if (entry != nullptr) return entry;
      }
    }
  }
  return nullptr;
}

int number_in(const KataGoConfig::Entry& entry, int least, int most) {
  const std::optional<int> number = parse_number<int>(entry.value);
  if (number && *number >= least && *number <= most) return *number;
  entry.fail(fmt::format("{} cannot be '{}'; give a whole number from {} to {}", entry.key,
                         entry.value, least, most));
}

// Each of KataGo's server threads has a card; the more exact key wins. Empty if none is named.
Cards cards_of(const KataGoConfig& config, const Names& prefixes) {
  const auto* count = config.find("numNNServerThreadsPerModel");
  const int threads = count != nullptr ? number_in(*count, 1, 1024) : 1;
  Cards cards;
  bool names_any = false;
  for (int i = 0; i < threads; ++i) {
    const std::string thread = fmt::format("Thread{}", i);
    const auto* entry = first_key_of(config, prefixes, {"DeviceToUse", "GpuToUse"},
                                     {"Model0" + thread, "Model0", thread, ""});
    names_any |= entry != nullptr;
    const int card = entry != nullptr ? number_in(*entry, 0, 1023) : 0;
    if (std::ranges::count(cards, card) == 0) cards.push_back(card);
  }
  return names_any ? cards : Cards();
}

// Empty for `auto`.
std::optional<bool> wants_fp16(const KataGoConfig& config, const Names& prefixes) {
  const auto* entry = first_key_of(config, prefixes, {"UseFP16"}, {"-0", ""});
  const std::string word = entry != nullptr ? to_lower(entry->value) : "auto";
  if (word == "auto") return std::nullopt;
  if (std::ranges::count(split_words("true t yes y enabled 1"), word) > 0) return true;
  if (std::ranges::count(split_words("false f no n disabled 0"), word) > 0) return false;
  entry->fail(fmt::format("{} cannot be '{}'; give true, false or auto", entry->key, entry->value));
}

// One set of cards under our numbers for them. A list is empty if that back end cannot reach all.
struct CardNumbers {
  Cards cuda;
  Cards opencl;
};

// NVIDIA's driver lists its cards in one order for both.
Cards nvidia_devices(const std::vector<backend::OpenClDeviceInfo>& devices) {
  Cards numbers;
  for (int i = 0; i < std::ssize(devices); ++i) {
    if (devices[i].is_nvidia) numbers.push_back(i);
  }
  return numbers;
}

CardNumbers from_cuda_numbers(const Cards& cards,
                              const std::vector<backend::OpenClDeviceInfo>& devices) {
  const Cards nvidia = nvidia_devices(devices);
  CardNumbers numbers{.cuda = cards};
  if (std::ranges::max(cards) >= std::ssize(nvidia)) return numbers;
  for (const int card : cards) numbers.opencl.push_back(nvidia[card]);
  return numbers;
}

CardNumbers from_opencl_numbers(const Cards& cards,
                                const std::vector<backend::OpenClDeviceInfo>& devices) {
  const Cards nvidia = nvidia_devices(devices);
  CardNumbers numbers;
  for (const int card : cards) {
    const auto found = std::ranges::find(devices, card, &backend::OpenClDeviceInfo::listed_as);
    if (found == devices.end()) {
      if (std::ranges::none_of(devices, &backend::OpenClDeviceInfo::is_gpu)) return {};
      throw Error(
          fmt::format("OpenCL has no device {}; it has {}, numbered from 0", card, devices.size()));
    }
    const int ours = numbers.opencl.emplace_back(static_cast<int>(found - devices.begin()));
    if (!found->is_nvidia) continue;
    numbers.cuda.push_back(static_cast<int>(std::ranges::find(nvidia, ours) - nvidia.begin()));
  }
  if (numbers.cuda.size() < cards.size()) numbers.cuda.clear();
  return numbers;
}

}  // namespace

DeviceChoices choose_devices(
    const KataGoConfig& config, const backend::BackendConfig& given,
    const std::function<std::vector<backend::OpenClDeviceInfo>()>& list_opencl) {
  const Names cuda_prefixes{"cuda", "trt", ""};
  const Names opencl_prefixes{"opencl", ""};
  DeviceChoices choices{.otherwise = given};
  if (given.kind != backend::BackendKind::kAuto && given.kind != backend::BackendKind::kCuda &&
      given.kind != backend::BackendKind::kOpenCl)
    return choices;

  // A word for CUDA wins, unless OpenCL was asked for. Our CUDA kernels have no fp32.
  const std::optional<bool> for_cuda = wants_fp16(config, cuda_prefixes);
  const std::optional<bool> for_opencl = wants_fp16(config, opencl_prefixes);
  const bool is_fp16 = given.kind == backend::BackendKind::kOpenCl
                           ? for_opencl.value_or(for_cuda.value_or(true))
                           : for_cuda.value_or(for_opencl.value_or(true));
  if (!is_fp16 && given.precision == backend::Precision::kAuto &&
      given.kind != backend::BackendKind::kCuda) {
    choices.otherwise.precision = backend::Precision::kFp32;
  }

  const Cards cuda_cards = cards_of(config, cuda_prefixes);
  const Cards opencl_cards = cards_of(config, opencl_prefixes);
  choices.names_cards = given.named_gpus.empty() && (!cuda_cards.empty() || !opencl_cards.empty());
  if (!choices.names_cards) return choices;

  std::vector<backend::OpenClDeviceInfo> devices;
  try {
    devices = list_opencl();
  } catch (const backend::NoDevice&) {  // NOLINT(bugprone-empty-catch): there are none.
  }
  const auto offer = [&](backend::BackendKind kind, const Cards& cards) {
    backend::BackendConfig choice = choices.otherwise;
    if (cards.empty() || (choice.kind != backend::BackendKind::kAuto && choice.kind != kind))
      return;
    if (kind == backend::BackendKind::kCuda && choice.precision == backend::Precision::kFp32)
      return;
    choice.kind = kind;
    choice.named_gpus = cards;
    choices.named.push_back(std::move(choice));
  };
  const CardNumbers by_cuda =
      cuda_cards.empty() ? CardNumbers() : from_cuda_numbers(cuda_cards, devices);
  offer(backend::BackendKind::kCuda, by_cuda.cuda);
  offer(backend::BackendKind::kOpenCl, by_cuda.opencl);
  if (!by_cuda.opencl.empty()) return choices;  // Those cards are here, so other keys are stale.
  const CardNumbers by_opencl = from_opencl_numbers(opencl_cards, devices);
  offer(backend::BackendKind::kCuda, by_opencl.cuda);
  offer(backend::BackendKind::kOpenCl, by_opencl.opencl);
  return choices;
}

}  // namespace kiai::protocol
