#include "net/store/installed_nets.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/io/sha256.h"
#include "net/model/named_nets.h"
#include "net/store/default_net.h"
#include "support/foreign_nets.h"
#include "support/scratch_home.h"

namespace kiai::net {
namespace {

class InstalledNets : public testing::Test {
 protected:
  static std::string some_net(std::uint64_t seed = 1) {
    return test::gzipped(test::katago_net_file({.seed = seed}));
  }
  static auto refusal(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
  }

  Path own(const Path& name, std::string_view bytes) const {
    return home_.write(home_.nets() / name, bytes);
  }

  // As "name, keeper". The system may have nets too.
  std::vector<std::string> nets_at_home() const {
    std::vector<std::string> found;
    for (const InstalledNet& net : installed_nets()) {
      if (net.file.string().starts_with(home_.path().string())) {
        found.push_back(net.name + ", " + std::string(net.keeper));
      }
    }
    return found;
  }

  test::ScratchHome home_;
};

TEST_F(InstalledNets, AreFoundWhereEachProgramKeepsThem) {
  home_.set("CONDA_PREFIX", home_.path() / "my env*");
  own("a.safetensors", net_for_9x9());
  for (const char* file : {
           ".katrain/b.bin.gz",
           ".katrain/katago_contribute/kata1/models/c.bin.gz",
           ".local/lib/python3.12/site-packages/katrain/models/d.bin.gz",
           ".local/share/pipx/venvs/katrain/lib/python3.9/site-packages/katrain/models/e.bin.gz",
           "Desktop/KaTrain/_internal/katrain/models/f.bin.gz",
           ".katago/default_model.bin.gz",
           "my env*/var/katago/weights/g.BIN.GZ",
           "Downloads/Lizzie.0.7.4.Mac-Linux/Lizzie/katanetwork.gz",
           "lizzieyzy/weights/h.txt.gz",
           "Downloads/elsewhere/i.bin.gz",
       }) {
    home_.write(file, some_net());
  }
  home_.write("Lizzie/lznetwork.gz", test::gzipped(test::leela_net_file()));
  home_.write(".local/share/leela-zero/best-network", test::leela_net_file());
  home_.set("XDG_DATA_HOME", home_.path() / ".local/share");  // The same folder again.
  EXPECT_THAT(nets_at_home(),
              testing::UnorderedElementsAre("a, kiai", "b, KaTrain", "c, KaTrain", "d, KaTrain",
                                            "e, KaTrain", "f, KaTrain", "default_model, KataGo",
                                            "g, KataGo", "katanetwork, Lizzie", "h, Lizzie",
                                            "lznetwork, Lizzie", "best-network, Leela Zero"));
}

TEST_F(InstalledNets, LeaveOutOtherFilesAndUnfinishedDownloads) {
  home_.write(".katrain/real.bin.gz", some_net());
  for (const char* name : {"a.bin.gz.part", "b.tmp.123.bin.gz", "c.unfinished", "._real.bin.gz"}) {
    home_.write(Path(".katrain") / name, some_net());
  }
  home_.write(".katrain/config.json", std::string(3000, ' ') + "{}");
  home_.write(".katrain/page.bin.gz", test::gzipped("<html>" + std::string(3000, 'x')));
  home_.write(".katrain/broken.bin.gz", "\x1f\x8b" + std::string(3000, 'x'));
  home_.write(".katrain/empty.bin.gz", "");
  home_.write(".katrain/pid", "123\n");
  make_directory(home_.path() / ".katrain/folder.bin.gz");
  ASSERT_EQ(::mkfifo((home_.path() / ".katrain/pipe.bin.gz").c_str(), 0600), 0);
  std::filesystem::create_symlink("gone", home_.path() / ".katrain/link.bin.gz");
  EXPECT_THAT(nets_at_home(), testing::ElementsAre("real, KaTrain"));
}

TEST_F(InstalledNets, GoByTheirNameTheirFilesNameOrWholeWordsOfIt) {
  const Path file = home_.write(".katrain/kata1-b1c8odd-s10M-d5M.bin.gz", some_net());
  for (const char* name : {"kata1-b1c8odd-s10M-d5M", "kata1-b1c8odd-s10M-d5M.bin.gz", "b1c8odd",
                           "B1C8ODD", "kata1-b1c8odd", "b1c8odd-s10m"}) {
    EXPECT_EQ(locate_net(name), file) << name;
    EXPECT_EQ(load_named_net(name).graph, decode_net(some_net()).graph) << name;
    EXPECT_EQ(net_identity(name), to_hex(sha256(some_net()))) << name;
    EXPECT_EQ(digest_of_net(name, load_named_net(name)), sha256(some_net())) << name;
  }
  for (const char* name : {"b1c8o", "c8odd", "", "-", "./b1c8odd", "b1c8odd.bin.gz"}) {
    EXPECT_EQ(locate_net(name), name);
  }
  EXPECT_THAT([] { load_named_net("b1c8o"); }, refusal("kiai net list"));
}

TEST_F(InstalledNets, NeverHideABuiltInNetOrAFileOfThatName) {
  own("builtin.bin.gz", some_net());
  EXPECT_EQ(load_named_net("builtin").graph, decode_net(taught_net()).graph);

  own("near.bin.gz", some_net(1));
  home_.write("near", some_net(2));
  const Path usual = std::filesystem::current_path();
  std::filesystem::current_path(home_.path());
  const std::string located = locate_net("near");
  std::filesystem::current_path(usual);
  EXPECT_EQ(located, "near");
}

TEST_F(InstalledNets, ANameThatFitsTwoNetsIsRefused) {
  const Path first = home_.write(".katrain/kata1-b1c8odd-s1.bin.gz", some_net());
  home_.write(".katago/kata1-b1c8odd-s1.bin.gz", some_net());
  EXPECT_EQ(locate_net("b1c8odd"), first) << "copies are one net";
  const Path second = own("kata1-b1c8odd-s2.bin.gz", some_net(2));
  EXPECT_THAT([] { locate_net("b1c8odd"); }, testing::AllOf(refusal(first), refusal(second)));
  EXPECT_EQ(locate_net("b1c8odd-s2"), second);

  home_.write("Lizzie/oddnetwork.gz", some_net());
  home_.write("Lizzie-old/oddnetwork.gz", test::leela_net_file());
  EXPECT_THAT([] { locate_net("oddnetwork"); }, refusal("several nets"));

  const std::string plain = test::katago_net_file({.seed = 1});
  const std::string other = test::katago_net_file({.seed = 2});
  ASSERT_EQ(plain.size(), other.size());
  home_.write(".katago/oddmodel.bin", plain);
  home_.write("Lizzie/weights/oddmodel.bin", other);
  EXPECT_THAT([] { locate_net("oddmodel"); }, refusal("several nets"));
}

TEST_F(InstalledNets, OurOwnCopyWinsOverOneThatIsCutOff) {
  home_.write(".katrain/kata1-b1c8odd.bin.gz", test::katago_net_file().substr(0, 3000));
  const Path file = own("kata1-b1c8odd.bin.gz", some_net());
  ASSERT_EQ(nets_at_home().size(), 2U);
  EXPECT_EQ(locate_net("kata1-b1c8odd"), file);
}

class DefaultNet : public InstalledNets {
 protected:
  void store(std::string_view text) const { home_.write(kChoice, text); }

  static constexpr const char* kChoice = ".local/state/kiai/default-net.toml";
};

TEST_F(DefaultNet, IsBuiltInUntilChosenAndThenStaysThatVeryFile) {
  EXPECT_EQ(default_net(), "builtin");
  const Path file = home_.write(".katrain/kata1-b1c8odd-s1 \"é\".bin.gz", some_net());
  set_default_net("b1c8odd");
  own("kata1-b1c8odd-s2.bin.gz", some_net(2));
  EXPECT_EQ(default_net(), file);
  set_default_net("builtin");
  EXPECT_EQ(default_net(), "builtin");
}

TEST_F(DefaultNet, IsStoredAsTheSampleAndMovesWithTheHome) {
  set_default_net(own("kata1-b1c8-s1.bin.gz", some_net()));
  EXPECT_EQ(read_file(home_.path() / kChoice, 1000),
            read_file(KIAI_SOURCE_DIR "/tests/samples/default-net-v1.toml", 1000));
  std::filesystem::rename(home_.path() / ".local/state", home_.path() / "moved");
  home_.set("XDG_STATE_HOME", home_.path() / "moved");
  EXPECT_EQ(default_net(), home_.path() / "moved/kiai/nets/kata1-b1c8-s1.bin.gz");
}

TEST_F(DefaultNet, StaysWhenAnUnfitOneIsChosen) {
  const Path file = own("good.bin.gz", some_net());
  set_default_net(file);
  const Path cut = own("cut.bin.gz", some_net().substr(0, 3000));
  const Path human = own("human.bin", test::katago_net_file({.version = 15, .has_metadata = true}));
  EXPECT_THAT([&] { set_default_net(cut); }, refusal("cut off"));
  EXPECT_THAT([&] { set_default_net(human); }, refusal("--human-net"));
  EXPECT_THAT([] { set_default_net("b1c8none"); }, refusal("kiai net list"));
  EXPECT_THAT([] { set_default_net("random:1x8"); }, refusal("no plain file"));
  EXPECT_EQ(default_net(), file);
}

TEST_F(DefaultNet, IsNeverReplacedSilently) {
  const Path file = own("gone.bin.gz", some_net());
  set_default_net(file);
  std::filesystem::remove(file);
  EXPECT_THAT(default_net, testing::AllOf(refusal(file), refusal("kiai net default")));
  store("version = 2\nnet = 'builtin'\n");
  EXPECT_THAT(default_net, refusal("newer kiai"));
  store("");
  EXPECT_THAT(default_net, refusal("names no net"));
  store("net = ");
  EXPECT_THAT(default_net, refusal("line 1"));
  set_default_net("builtin:all");
  EXPECT_EQ(default_net(), "builtin:all");
}

TEST_F(DefaultNet, YieldsToTheEnvironmentAndNeedsNoHome) {
  store("damaged");
  home_.set(kDefaultNetVariable, "builtin:9x9");
  EXPECT_EQ(default_net(), "builtin:9x9");
  home_.set(kDefaultNetVariable, "");
  home_.set("HOME", std::nullopt);
  EXPECT_EQ(default_net(), "builtin");
  EXPECT_EQ(locate_net("b1c8none"), "b1c8none");
  EXPECT_THAT([] { set_default_net("builtin"); }, refusal("no home"));
}

}  // namespace
}  // namespace kiai::net
