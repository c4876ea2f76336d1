// How Leela Zero's, SAI's and KataGo's files are recognised, read and refused. Other tests check
// the numbers that come out of them.
#include <gmock/gmock.h>

#include <map>

#include "base/io/scratch_directory.h"
#include "net/formats/net_file.h"
#include "net/inputs/katago_codec.h"
#include "net/inputs/leela_codec.h"
#include "net/model/recognition.h"
#include "support/sai_nets.h"

namespace kiai::test {
namespace {

using namespace net;

std::string tiny_leela() { return leela_net_file({.side = 2, .channels = 2, .value_width = 3}); }

std::string tiny_sai(char head = 'V') { return sai_net_file({49, 5, head, 2, 2}); }

std::string tiny_katago(bool binary, const std::string& blocks = "g(lf)") {
  return katago_net_file({.version = 17, .binary = binary, .blocks = blocks, .channels = 2});
}

std::string with_first(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string with_every(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char& byte : text) result += byte == from ? to : std::string_view(&byte, 1);
  return result;
}

// `number` counts from 1.
std::string with_line(std::string text, int number, std::string_view line) {
  std::size_t start = 0;
  while (--number > 0) start = text.find('\n', start) + 1;
  return text.replace(start, text.find('\n', start) - start, line);
}

// The net in kiai's format, or the cause after "refused: ".
std::string outcome_of(std::string_view file) {
  try {
    return encode_net(decode_net(file));
  } catch (const Error& error) {
    return std::string("refused: ") + error.what();
  }
}

bool is_refused(std::string_view file) { return outcome_of(file).starts_with("refused: "); }

TEST(ForeignFile, TheHeaderReachesTheCodecAndTheProvenance) {
  const Net katago = decode_net(
      katago_net_file({.version = 16, .has_metadata = true, .pass_alive_as_if_suicide = true}));
  EXPECT_EQ(katago.codec->name(),
            katago_codec({16, 4, true, true, 21, 19, 22, 41, 0.3F, 150})->name());
  EXPECT_EQ(
      katago.provenance,
      (Metadata{{"source", "KataGo"}, {"source_version", "16"}, {"source_name", "random-v16"}}));

  const Net leela = decode_net(leela_net_file({.format = 2, .side = 7, .value_width = 2}));
  EXPECT_EQ(leela.codec->name(), leela_codec(2, 7)->name());
  EXPECT_EQ(leela.provenance, (Metadata{{"source", "Leela Zero"}, {"source_version", "2"}}));
}

TEST(ForeignFile, SaisNetsAreToldFromLeelaZerosByTheirLines) {
  const Net with_lead = decode_net(sai_net_file({1, 18, 'I', 3}));
  EXPECT_EQ(with_lead.codec->name(), "sai version=1 side=3 history=8 lead=1");
  EXPECT_EQ(with_lead.provenance, (Metadata{{"source", "SAI"}, {"source_version", "1"}}));
  EXPECT_TRUE(with_lead.codec->traits().has_score);
  EXPECT_FALSE(with_lead.codec->traits().only_komi);
  EXPECT_THAT([&] { recognize_architecture(with_lead); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("it is SAI's")));

  const NetTraits single = decode_net(sai_net_file({17, 17, 'S', 3})).codec->traits();
  EXPECT_FALSE(single.has_score);
  EXPECT_EQ(single.only_komi, 7.5F);
}

// The one exception is a file that lacks just its whole second head, which is another valid net.
TEST(ForeignFile, ASaiNetThatLacksItsLastLinesIsRefused) {
  for (const auto& [head, second_head_lines] : {std::pair{'I', 0}, {'T', 2}, {'Y', 4}, {'V', 8}}) {
    std::string file = tiny_sai(head);
    for (int lost = 1; lost < 30; ++lost) {
      file.resize(file.rfind('\n', file.size() - 2) + 1);
      EXPECT_EQ(is_refused(file), lost != second_head_lines) << head << lost;
    }
  }
}

TEST(ForeignFile, OnlyNormsOfASkippedTensorStayOps) {
  const auto count_affines = [](const std::string& file) {
    return std::ranges::count(decode_net(file).graph.ops(), "affine", name_of);
  };
  EXPECT_EQ(count_affines(tiny_leela()), 0);
  // One for each of the five blocks, one after the nested ones, and the tip.
  EXPECT_EQ(count_affines(katago_net_file({.blocks = "og(og)"})), 7);
}

TEST(ForeignFile, TextReadsTheSameHoweverItWasSaved) {
  for (const std::string& clean : {tiny_leela(), tiny_sai(), tiny_katago(false)}) {
    const std::string expected = outcome_of(clean);
    ASSERT_FALSE(is_refused(clean)) << expected;
    const std::map<std::string, std::string> variants{
        {"BOM", "\xef\xbb\xbf" + clean},
        {"CRLF", with_every(clean, '\n', "\r\n")},
        {"CR", with_every(clean, '\n', "\r")},
        {"no final newline", clean.substr(0, clean.size() - 1)},
        {"blank lines", "\n" + with_every(clean, '\n', " \n\n")},
        {"tabs", with_every(clean, ' ', "\t ")},
        {"plus sign", with_first(clean, " 0.", " +0.")},
        {"gzip", gzipped(clean)},
        {"gzip, BOM and CRLF", gzipped("\xef\xbb\xbf" + with_every(clean, '\n', "\r\n"))},
        {"two gzip members", gzipped(clean.substr(0, 99)) + gzipped(clean.substr(99))},
        {"padded gzip", gzipped(clean) + std::string(9, '\0')},
    };
    for (const auto& [name, file] : variants) EXPECT_TRUE(outcome_of(file) == expected) << name;
  }
}

TEST(ForeignFile, ReadsUnusualWords) {
  EXPECT_TRUE(outcome_of(with_line(tiny_leela(), 3, "1e-50 -1.5E+00")) ==
              outcome_of(with_line(tiny_leela(), 3, "0 -1.5")));
  for (const auto& [name, stored] : {std::pair{"1", "1"}, {"caf\xe9", "caf?"}}) {
    const Net net = decode_net(outcome_of(with_line(tiny_katago(false), 1, name)));
    EXPECT_EQ(net.provenance.at("source_name"), stored);
  }
}

TEST(ForeignFile, AFileOfManyWindowsReadsLikeItsBytes) {
  const ScratchDirectory dir;
  const std::string binary = katago_net_file({.blocks = "o", .channels = 48});
  for (const std::string& bytes : {leela_net_file(), binary, encode_net(decode_net(binary))}) {
    ASSERT_GT(bytes.size(), 200'000);
    const std::string expected = encode_net(decode_net(bytes));
    for (const std::string& file : {bytes, gzipped(bytes)}) {
      write_file_atomically(dir.path() / "net", file);
      EXPECT_TRUE(encode_net(read_net(dir.path() / "net")) == expected);
    }
  }
}

TEST(ForeignFile, ARefusalNamesThePlaceAndTheCause) {
  const std::string leela = tiny_leela();
  const std::string katago = tiny_katago(false);
  const std::string binary = tiny_katago(true);
  std::string infinite = binary;
  infinite.replace(binary.find("@BIN@") + 5, 4, std::string("\0\0\x80\x7f", 4));
  std::string bad_checksum = gzipped(binary);
  bad_checksum[bad_checksum.size() - 5] ^= 1;
  std::string bomb = gzipped(std::string(1 << 20, ' '));
  for (int i = 0; i < 6; ++i) bomb += bomb;
  bomb.insert(0, gzipped(leela));
  const std::string wide = with_first(katago, "trunk\n2\n2\n", "trunk\n2\n4096\n");

  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {"(;GM[1])", "it is not a net of kiai, Leela Zero, SAI or KataGo"},
      {"PK\x03\x04", "a zip archive"},
      {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
      {gzipped(gzipped(leela)), "gzipped twice"},
      {bad_checksum, "its gzip data is damaged"},
      {bomb, "expands over 100 times"},
      {with_line(leela, 1, "209"), "line 2: its 18 input planes do not fit format 209"},
      {with_line(leela, 1, "33"), "line 1: it has format 33, and"},
      {with_line(leela, 1, "273"), "line 1: it has format 273, and"},
      {sai_net_file({1, 19, 'Y', 2}),
       "it takes 9 boards of history, and in format 1 kiai gives 1 to 8"},
      {sai_net_file({209, 37, 'Y', 2}), "it takes 3 boards"},
      {sai_net_file({18, 5, 'Y', 2}), "its value is Black's, but its value head gives a lead"},
      {tiny_sai('I') + "1 2 3 4 5 6 7\n0\n", "line 30: it has 14 numbers where 7 belong"},
      {with_line(tiny_sai(), 18, "1 2"), "line 18: it has 2 numbers where 52 belong"},
      {with_line(leela, 6, "1 2"), "line 6: it has 2 numbers where a multiple of 36 belongs"},
      {leela + with_every(std::string(9000, ' '), ' ', "0\n"), "it has over 8192 lines"},
      {with_line(leela, 1, "3"), "line 1: it has format 3, and"},
      {with_line(leela, 2, "1 2"), "line 2: it has 2 numbers where a multiple of 18 belongs"},
      {with_line(leela, 4, "1 2 3"), "line 4: it has 3 numbers where 2 belong"},
      {with_line(leela, 4, "1 nan"), "line 4: 'nan' is not a finite number"},
      {with_line(leela, 4, "1e39 1"), "line 4: '1e39' is not a finite number"},
      {with_line(leela, 4, "0,5 1"), "line 4: '0,5' is not a finite number"},
      {with_line(leela, 4, std::string(2000, '0')), "has over 1024 bytes"},
      {with_line(leela, 5, "1 -1"), "line 5: a variance is negative"},
      {with_line(with_line(leela, 3, "3e38 0"), 5, "0 1"), "a weight is not a finite number"},
      {with_line(leela, 18, "1 2 3"), "line 18: it has 3 numbers where 40 belong"},
      {with_line(leela, 19, "1 2 3"), "line 19: its 3 policy biases fit no board"},
      {leela + "1\n", "line 28: more follows the end"},
      {with_line(katago, 2, "7"),
       "in the header: KataGo's model version is 7, and kiai takes 8 to 17"},
      {with_line(katago, 2, "18"), "version is 18"},
      {with_line(katago, 3, "23"), "the number of planes is 23 where 22 belongs"},
      {with_line(katago, 8, "1"), "an option of a later KataGo is 1"},
      {with_first(katago, "trunk\n2\n", "trunk\n2000000000\n"), "in trunk: the number of blocks"},
      {with_first(katago, "22\n2\n1\n1\n", "22\n2000000000\n1\n1\n"),
       "in conv: the number of outputs"},
      {with_first(katago, "22\n2\n1\n1\n", "22\n2\n2\n2\n"), "the dilation is 2"},
      {with_first(katago, "gpool_block", "new_block"), "the kind of block new_block is unknown"},
      {with_first(katago, "_MISH", "_GELU"), "the activation ACTIVATION_GELU is unknown"},
      {wide, "the number of outputs is 2 where 4096 belongs"},
      {infinite, "in conv: a weight is not a finite number"},
      {binary + "x", "more follows the end"},
      {tiny_katago(true, std::string(9, '(') + "f" + std::string(9, ')')),
       "blocks nest over 8 deep"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_THAT(outcome_of(file).substr(0, 200), testing::HasSubstr(cause));
  }
}

TEST(ForeignFile, AHugeLayerIsRefusedBeforeItsWeights) {
  std::string file = katago_net_file({.version = 10, .blocks = "(o)", .channels = 512});
  file = with_first(file, "conv\n1\n1\n512\n6\n", "conv\n5\n5\n512\n4096\n");
  EXPECT_THAT(outcome_of(file), testing::HasSubstr("it claims 52428800 weights"));
}

TEST(ForeignFile, ACutOffFileIsRefused) {
  const std::string leela = tiny_leela();
  const std::string binary = tiny_katago(true);
  // Plain text that is cut inside its last number cannot be told from a whole file.
  for (const std::string& file : {leela.substr(0, leela.rfind('\n', leela.size() - 2)),
                                  binary.substr(0, binary.size() - 2), gzipped(leela)}) {
    const std::size_t step = file.size() / 150;
    for (std::size_t cut = 1; cut <= file.size(); cut += cut < 20 ? 1 : step) {
      ASSERT_TRUE(is_refused(file.substr(0, file.size() - cut))) << cut;
    }
  }
}

TEST(ForeignFile, DamageGivesARefusalOrAWellFormedNet) {
  Random random(1);
  for (const std::string& file :
       {tiny_leela(), tiny_sai(), tiny_katago(false), tiny_katago(true)}) {
    const std::string packed = gzipped(file);
    const std::string whole = outcome_of(file);
    for (int round = 0; round < 40; ++round) {
      std::string damaged = file;
      damaged[random.below(static_cast<int>(file.size()))] = "0123456789 \n-e@"[random.below(15)];
      const std::string outcome = outcome_of(damaged);
      ASSERT_TRUE(outcome.starts_with("refused: ") || outcome_of(outcome) == outcome) << round;

      // gzip's checksum leaves no room for another net.
      damaged = packed;
      damaged[random.below(static_cast<int>(packed.size()))] ^= 1 << random.below(8);
      ASSERT_TRUE(is_refused(damaged) || outcome_of(damaged) == whole) << round;
    }
  }
}

}  // namespace
}  // namespace kiai::test
