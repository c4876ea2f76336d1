#include <gmock/gmock.h>

#include "base/io/sha256.h"
#include "net/formats/net_file.h"
#include "support/foreign_nets.h"
#include "support/program.h"
#include "support/sai_nets.h"

namespace kiai::test {
namespace {

class NetCommands : public testing::Test {
 protected:
  NetCommands() { write_file_atomically(input_, bytes_); }

  const ScratchDirectory dir_;
  const std::string bytes_ = gzipped(katago_net_file({.version = 15, .has_metadata = true}));
  const Path input_ = dir_.path() / "my net.gz";
  const Path output_ = dir_.path() / "net.safetensors";
};

TEST_F(NetCommands, InfoTellsWhatANetCanDo) {
  const nlohmann::json katago = run({"net", "info", input_, "--json"}).json();
  EXPECT_EQ(katago["family"], "KataGo");
  EXPECT_EQ(katago["human_profiles"], true);
  EXPECT_EQ(katago["ops"]["pool"], 4);

  write_file_atomically(input_, leela_net_file({.side = 7}));
  EXPECT_THAT(
      run({"net", "info", input_}).out,
      testing::AllOf(testing::HasSubstr("only 7x7"), testing::HasSubstr("trained for 7.5")));
  EXPECT_EQ(run({"net", "info", "builtin", "--json"}).json()["family"], "kiai");
}

TEST_F(NetCommands, ASaiNetGivesItsWinRateAtAnyKomiAndPlays) {
  write_file_atomically(input_, gzipped(sai_net_file()));
  EXPECT_EQ(run({"net", "info", input_, "--json"}).json()["family"], "SAI");
  const Exit exit =
      run({"--gtp", "-w", input_, "-v", "8", "--cpu-only", "--lambda", "0.5", "--mu", "0,0.1"},
          "komi 7\nheatmap\nkomi -6.5\nheatmap\ngenmove b\n");
  EXPECT_THAT(exit.out, testing::ContainsRegex("= [A-J][1-9]"));
  // SAI prints 15.4% and 97.4%, an alpha of 2.66 and a beta of 0.39.
  for (const char* win_rate : {"0\\.15[34]", "0\\.97[34]"}) {
    EXPECT_THAT(exit.err, testing::ContainsRegex(std::string("winrate: ") + win_rate +
                                                 "[0-9]*\nalpha: 2\\.66[0-9]*\nbeta: 0\\.39"));
  }
}

TEST_F(NetCommands, ConvertKeepsTheNetAndRecordsWhereItCameFrom) {
  ASSERT_EQ(run({"net", "convert", input_, output_}).status, 0);
  net::Net expected = net::decode_net(bytes_);
  expected.provenance["source_sha256"] = to_hex(sha256(bytes_));
  EXPECT_TRUE(content_of(output_) == net::encode_net(expected));

  const Path again = dir_.path() / "again";
  ASSERT_EQ(run({"net", "convert", output_, again}).status, 0);
  EXPECT_TRUE(content_of(again) == content_of(output_));
}

TEST_F(NetCommands, ConvertLosesNoFile) {
  const Path link = dir_.path() / "link";
  std::filesystem::create_symlink(input_, link);
  for (const Path& target : {input_, link, dir_.path()}) {
    EXPECT_EQ(run({"net", "convert", input_, target, "--force"}).status, 2) << target;
  }
  EXPECT_TRUE(content_of(input_) == bytes_);

  write_file_atomically(output_, "old");
  EXPECT_THAT(run({"net", "convert", input_, output_}).err, testing::HasSubstr("--force"));
  write_file_atomically(input_, bytes_.substr(0, bytes_.size() / 2));
  EXPECT_EQ(run({"net", "convert", input_, output_, "--force"}).status, 1);
  EXPECT_EQ(content_of(output_), "old");
  EXPECT_EQ(run({"net", "convert", "builtin", output_, "--force"}).status, 0);
  EXPECT_NO_THROW(net::read_net(output_));
}

}  // namespace
}  // namespace kiai::test
