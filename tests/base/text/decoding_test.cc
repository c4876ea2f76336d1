#include "base/text/decoding.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/text/utf8.h"

namespace kiai {
namespace {

TEST(Utf8, TakesEachCharacterInItsShortestFormOnly) {
  for (const std::string_view good : {"\x7f", "\u0080", "\ud7ff", "\ue000", "\U0010ffff"}) {
    EXPECT_EQ(utf8_character_bytes(good), std::ssize(good));
    EXPECT_EQ(utf8_character_bytes(good.substr(0, good.size() - 1)), 0);
  }
  for (const char* bad : {"\x80", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf0\x8f\xbf\xbf",
                          "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xe4 a"}) {
    EXPECT_EQ(utf8_character_bytes(bad), 0) << terminal_text(bad);
  }
}

TEST(Decoding, ALabelStandsForItsSuperset) {
  EXPECT_EQ(decode_text("\x86\xb4", "GB2312").text, "喆");
  EXPECT_EQ(decode_text("\xee\xe0", " shift-jis").text, "髙");
  EXPECT_EQ(decode_text("\x8c\x63", "euc-kr").text, "똠");
  EXPECT_EQ(decode_text("\x92", "ISO-8859-1").text, "’");
}

TEST(Decoding, ALabelGivesWayToAMarkAndToValidUtf8) {
  EXPECT_EQ(decode_text("é", "GBK").text, "é");
  EXPECT_EQ(decode_text("\xfe\xff\x9e\xd1", "GBK").text, "黑");
  EXPECT_EQ(decode_text({"a\0b\0", 4}, "UTF-16LE").text, "ab");
  EXPECT_EQ(decode_text({"a\0b\0", 4}).evidence, DecodedText::Evidence::kNone);
}

TEST(Decoding, AnUnknownLabelIsNone) {
  for (const char* label : {"", "runes", "GBK//IGNORE"}) {
    EXPECT_FALSE(is_known_encoding(label));
    const DecodedText decoded =
        decode_text(std::string(100'000, ' ') + "\xbd\xad\xc9\xcf\xc7\xe5\xb7\xe7", label);
    EXPECT_THAT(decoded.text, testing::EndsWith("江上清风"));
    EXPECT_EQ(decoded.evidence, DecodedText::Evidence::kGuess);
  }
}

TEST(Decoding, AConfigKeepsItsText) {
  const ScratchDirectory scratch;
  const Path file = scratch.path() / "recipe.toml";
  for (const std::string& bytes : {std::string("net = '\xc9\xbd\xbc\xe4\xcc\xfd\xd3\xea'"),
                                   std::string("\xff\xfe\x6e\x00\x65\x00\x74\x00\x3d\x00\x27\x00"
                                               "\x71\x5c\xf4\x95\x2c\x54\xe8\x96\x27\x00",
                                               22)}) {
    write_file_atomically(file, bytes);
    EXPECT_EQ(read_config_file(file), (Settings{{"net", "山间听雨"}}));
  }
}

TEST(Log, SpellsOutWhatWouldSteerATerminal) {
  testing::internal::CaptureStderr();
  log_line("é\x1b[2J\r\u009b\xff\n\tb");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "é\\x1b[2J\\x0d\\xc2\\x9b\\xff\n\tb\n");
}

}  // namespace
}  // namespace kiai
