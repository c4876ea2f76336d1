#include "protocol/compat/katago_devices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/error.h"

namespace kiai::protocol {
namespace {

// Two NVIDIA cards, and an integrated GPU that the drivers list before them.
std::vector<backend::OpenClDeviceInfo> desktop_devices() {
  return {{"RTX", true, true, 1}, {"RTX", true, true, 2}, {"Iris", true, false, 0}};
}

std::string devices_tried(const std::string& keys, const backend::BackendConfig& given = {},
                          std::vector<backend::OpenClDeviceInfo> (*machine)() = desktop_devices) {
  KataGoConfig config;
  config.add_overrides(keys);
  const DeviceChoices choices = choose_devices(config, given, machine);
  std::string text;
  for (const backend::BackendConfig& device : choices.named) {
    text += fmt::format("{} {}; ", device.kind == backend::BackendKind::kCuda ? "cuda" : "opencl",
                        fmt::join(device.named_gpus, ","));
    EXPECT_EQ(device.precision, choices.otherwise.precision);
  }
  return text + (choices.otherwise.precision == backend::Precision::kFp32 ? "fp32" : "auto");
}

TEST(KataGoDevices, AreTheCardsThatKataGoWouldTake) {
  const std::string two = "numNNServerThreadsPerModel=2,";
  for (const auto& [keys, tried] : std::vector<std::pair<std::string, std::string>>{
           {"maxVisits=5", "auto"},
           {"cudaDeviceToUse=1", "cuda 1; opencl 1; auto"},
           {"trtGpuToUseModel0=1,trtDeviceToUseThread0=0", "cuda 1; opencl 1; auto"},
           {"cudaDeviceToUse=7", "cuda 7; auto"},
           {"cudaDeviceToUseThread0=1,cudaDeviceToUseThread1=0", "cuda 1; opencl 1; auto"},
           {two + "cudaDeviceToUseThread1=0,cudaDeviceToUse=1", "cuda 1,0; opencl 1,0; auto"},
           {two + "deviceToUse=1", "cuda 1; opencl 1; auto"},
           {"openclDeviceToUse=0", "opencl 2; auto"},
           {"openclDeviceToUse=2", "cuda 1; opencl 1; auto"},
           {two + "openclDeviceToUseThread0=1,openclDeviceToUseThread1=0", "opencl 0,2; auto"},
           {"useFP16=false", "fp32"},
           {"openclUseFP16=no", "fp32"},
           {"useFP16=false,cudaUseFP16=true", "auto"},
           {"cudaUseFP16=auto", "auto"},
           {"cudaUseFP16=false,cudaDeviceToUse=1", "opencl 1; fp32"}}) {
    EXPECT_EQ(devices_tried(keys), tried) << keys;
  }
}

TEST(KataGoDevices, TheCommandLineWins) {
  const std::string keys = "cudaDeviceToUse=1,useFP16=false";
  EXPECT_EQ(devices_tried(keys, {.kind = backend::BackendKind::kCpu}), "auto");
  EXPECT_EQ(devices_tried(keys, {.kind = backend::BackendKind::kCuda}), "cuda 1; auto");
  EXPECT_EQ(devices_tried(keys, {.named_gpus = {0}}), "fp32");
  EXPECT_EQ(devices_tried(keys, {.precision = backend::Precision::kFp16}),
            "cuda 1; opencl 1; auto");
}

TEST(KataGoDevices, AMissingCardIsAMistakeUnlessThereIsNoGpuAtAll) {
  EXPECT_THAT([] { devices_tried("openclDeviceToUse=3"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no device 3")));
  const auto no_driver = []() -> std::vector<backend::OpenClDeviceInfo> {
    throw backend::NoDevice("none");
  };
  EXPECT_EQ(devices_tried("openclDeviceToUse=3", {}, no_driver), "auto");
  for (const char* keys : {"cudaDeviceToUse=X", "gpuToUse=-1", "useFP16=half"}) {
    EXPECT_THROW(devices_tried(keys), UsageError) << keys;
  }
}

}  // namespace
}  // namespace kiai::protocol
