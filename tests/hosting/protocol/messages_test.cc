#include "hosting/protocol/messages.h"

#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/io/files.h"
#include "base/options/config_file.h"
#include "hosting/protocol/invite.h"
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

// The sample has each option of the first release at its default, but for the board.
TEST(Jobs, NameOnlyWhatTheyUseAndDefaultsKeepTheirMeaning) {
  const JobSettings then = from_message<Plan>(sample_message("Plan").dump()).terms;
  selfplay::SelfPlayParams params = params_of(then);
  EXPECT_EQ(parse_config(job_settings_for(params, 1, 1, 1).settings), (Settings{{"size", "4x4"}}));

  params.surprise_weight = 0.5;
  const JobSettings now = job_settings_for(params, 1, 1, 1);
  EXPECT_EQ(parse_config(now.settings), (Settings{{"size", "4x4"}, {"surprise-weight", "0.5"}}));
  EXPECT_THAT(parse_config(all_settings(now)), testing::Contains(testing::Pair("komi", "7")));
}

TEST(Jobs, ThatUseALaterOptionAskForAnUpgrade) {
  for (const char* later : {"telepathy = true", "root = \"oracle\""}) {
    EXPECT_THAT([&] { params_of({later}); }, testing::ThrowsMessage<UsageError>(
                                                 testing::HasSubstr("install the newest release")));
  }
}

TEST(Jobs, TellTheirBoardWhateverElseTheyUse) {
  EXPECT_EQ(board_of({"telepathy = true\nsize = \"13x7\""}), (go::BoardSize{13, 7}));
  EXPECT_EQ(board_of({}), params_of({}).size);
}

TEST(Invites, AreReadBackWithAndWithoutASecretAndAPin) {
  const std::string url = "https://[2001:db8::a]:8362/";
  const std::string token(32, 'a');
  const std::string pin(64, 'b');
  const std::array whole{url, url + "#pin=" + pin, url + "#" + token,
                         url + "#" + token + "." + pin};
  for (const std::string& text : whole) EXPECT_EQ(Invite::parse(text).text(), text);
  EXPECT_EQ(Invite::parse(whole[1]).server.pin, pin);
  const std::array cut{url + "#", url + "#pin=", url + "#pin=bb", url + "#." + pin, url + "#aa"};
  for (const std::string& text : cut) EXPECT_THROW(Invite::parse(text), UsageError) << text;
}

}  // namespace
}  // namespace kiai::test
