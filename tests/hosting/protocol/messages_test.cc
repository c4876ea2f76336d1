#include "hosting/protocol/messages.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/io/files.h"
#include "base/options/config_file.h"
#include "hosting/protocol/job_settings.h"

namespace kiai::test {
namespace {

using namespace hosting;

nlohmann::json sample_message(const char* name) {
  const Path file = Path(KIAI_SOURCE_DIR "/tests/samples") /
                    ("messages-v" + std::to_string(kProtocolVersion) + ".json");
  return nlohmann::json::parse(read_file(file, 1 << 20)).at(name);
}

// It may gain names, but must be read without them and keep all that it had.
template <class Message>
void expect_same_meaning(const char* name) {
  nlohmann::json sample = sample_message(name);
  const nlohmann::json had = sample.flatten();
  sample["from_a_later_build"] = 1;
  const nlohmann::json has =
      nlohmann::json::parse(to_message(from_message<Message>(sample.dump()))).flatten();
  for (const auto& [path, value] : had.items()) EXPECT_EQ(has.at(path), value) << name << path;
}

TEST(Messages, MeanWhatTheyDidWhenTheirVersionBegan) {
  expect_same_meaning<Plan>("Plan");
  expect_same_meaning<Call>("Call");
  expect_same_meaning<CallReply>("Offer");
  expect_same_meaning<UploadReport>("Docket");
  expect_same_meaning<FileRequest>("FileRequest");
  expect_same_meaning<HostStatus>("HostStatus");
  expect_same_meaning<UploadLabel>("UploadLabel");
  expect_same_meaning<ErrorReply>("ErrorReply");
}

TEST(Messages, ANewOptionOfSelfPlayNeedsANewVersion) {
  const JobSettings then = from_message<Plan>(sample_message("Plan").dump()).terms;
  EXPECT_EQ(parse_config(job_settings_for(params_of(then), 1, 1, 1).settings),
            parse_config(then.settings));
}

}  // namespace
}  // namespace kiai::test
