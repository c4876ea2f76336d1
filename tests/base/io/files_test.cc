// Files, and the options that config files set.
#include "base/io/files.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/options/config_file.h"
#include "support/file_size_limit.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

// Empty if nothing is thrown.
template <class Failure = Error, class Action>
std::string failure_of(Action action) {
  try {
    action();
    return "";
  } catch (const Failure& failure) {
    return failure.what();
  }
}

class Files : public testing::Test {
 protected:
  ScratchDirectory dir;
  Path path = dir.path() / "a file";
};

TEST_F(Files, AWriteReplacesAllOfTheOldContent) {
  write_file_atomically(path, std::string(200000, 'x'));
  EXPECT_EQ(read_file(path, 200000), std::string(200000, 'x'));
  write_file_atomically(path, "new");
  EXPECT_EQ(read_file(path, 3), "new");
}

TEST_F(Files, AFailedWriteKeepsTheOldContentAndLeavesNothingBehind) {
  write_file_atomically(path, "old");
  const std::string failure = failure_of([&] {
    const FileSizeLimit limit(100);
    write_file_atomically(path, std::string(1000, 'x'));
  });
  EXPECT_THAT(failure, HasSubstr("free some disk space"));
  EXPECT_EQ(read_file(path, 1000), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
}

TEST_F(Files, ReadingStopsAtTheLimit) {
  write_file_atomically(path, "1234");
  EXPECT_THAT(failure_of([&] { read_file(path, 3); }), HasSubstr("limit of 3 bytes"));
}

TEST_F(Files, FailuresNameThePath) {
  EXPECT_THAT(failure_of([&] { read_file(path, 1); }), HasSubstr(path.string()));
  write_file_atomically(path, "");
  EXPECT_THAT(failure_of([&] { make_directory(path / "inner"); }), HasSubstr(path.string()));
}

TEST_F(Files, MakesMissingParentsAndAcceptsAnExistingDirectory) {
  make_directory(path / "inner");
  make_directory(path / "inner");
  EXPECT_TRUE(std::filesystem::is_directory(path / "inner"));
}

TEST_F(Files, ALockExcludesOthersUntilItIsDropped) {
  std::optional<Descriptor> lock = try_lock_file(path);
  ASSERT_TRUE(lock);
  EXPECT_FALSE(try_lock_file(path));
  lock.reset();
  EXPECT_TRUE(try_lock_file(path));
}

enum class Pace : std::uint8_t { kSlow, kFast };

struct Recipe {
  int board_size = 9;
  float rate = 0.1F;
  bool resume = false;
  std::string name = "first";
  Pace pace = Pace::kSlow;

  bool operator==(const Recipe&) const = default;
};

Options options_of(Recipe& recipe) {
  Options options;
  options.add("board-size", recipe.board_size, {2, 19}, "");
  options.add("rate", recipe.rate, {0, 1}, "");
  options.add_flag("resume", recipe.resume, "");
  options.add_text("name", recipe.name, "NAME", "");
  options.add_choice("pace", recipe.pace, {"slow", "fast"}, "");
  return options;
}

std::string refusal_of(std::string_view name, std::string_view value) {
  Recipe recipe;
  std::string refusal = failure_of<UsageError>([&] { options_of(recipe).set(name, value); });
  EXPECT_EQ(recipe, Recipe());
  return refusal;
}

TEST(Options, ReadOtherSpellingsOfNamesAndValues) {
  Recipe recipe;
  options_of(recipe).set({{"board_size", "1.9e1"}, {"resume", "True"}});
  EXPECT_EQ(recipe, (Recipe{.board_size = 19, .resume = true}));
}

TEST(Options, ARefusedValueChangesNothingAndIsToldWhatFits) {
  for (const char* value : {"1", "20", "9.5", "nine", "", "1e300"}) {
    EXPECT_THAT(refusal_of("board-size", value), HasSubstr("a whole number from 2 to 19"));
  }
  EXPECT_THAT(refusal_of("rate", "nan"), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal_of("resume", "1"), HasSubstr("true or false"));
  EXPECT_THAT(refusal_of("pace", "quick"), HasSubstr("slow or fast"));
}

TEST(Options, AnUnknownNameIsToldTheKnownOnes) {
  EXPECT_THAT(refusal_of("size", "9"), HasSubstr("board-size, rate, resume, name or pace"));
}

class ConfigFile : public Files {
 protected:
  Settings read(std::string_view bytes) {
    write_file_atomically(path, bytes);
    return read_config_file(path);
  }

  std::string refusal_of(std::string_view bytes) {
    return failure_of<UsageError>([&] { read(bytes); });
  }
};

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST_F(ConfigFile, RestoresTheOptionsThatWroteIt) {
  Recipe written{13, 3e-7F, true, "a \"b\"\\c\n#d", Pace::kFast};
  Recipe restored;
  options_of(restored).set(read(options_of(written).to_toml()));
  EXPECT_EQ(restored, written);
}

TEST_F(ConfigFile, TablesBecomeDottedNames) {
  EXPECT_EQ(read("[net]\nblocks = 6"), (Settings{{"net.blocks", "6"}}));
}

TEST_F(ConfigFile, ReadsWhatEditorsSave) {
  const Settings expected{{"komi", "7.5"}, {"ko", "simple"}};
  EXPECT_EQ(read("\xef\xbb\xbfkomi = 7.5\r\nko = 'simple'\r\n"), expected);
  EXPECT_EQ(read("# caf\xe9\rkomi = 7.5\rko = 'simple'"), expected);
  for (const bool big_endian : {false, true}) {
    // The low bytes of the comment's characters are those of CR and LF.
    EXPECT_EQ(read(utf16(u"\ufeffkomi = 7.5 # 不上 x\r\nko = 'simple'\r\n", big_endian)), expected);
  }
}

TEST_F(ConfigFile, AMistakeIsGivenWithItsLine) {
  EXPECT_THAT(refusal_of("a = 1\r\nb = \r\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of("a = 1\n[ = 0\n"), HasSubstr("line 2"));
  for (const char* letter : {"é", "Ⴀ", "ⴰ", "黑", "\uFE7F"}) {
    EXPECT_THAT(refusal_of(std::string("a = 1\nb") + letter + " = 1"), HasSubstr("line 2"));
  }
  EXPECT_THAT(refusal_of("a = 1\n\nb = [1]"), HasSubstr("line 3: b must be one"));
}

TEST_F(ConfigFile, ALineEndsAfterACharacterThatLooksLikeACarriageReturn) {
  EXPECT_EQ(read(utf16(u"\ufeff# 不\na = 1", false)), (Settings{{"a", "1"}}));
  EXPECT_EQ(read(utf16(u"\ufeff# 不\na = 1", true)), (Settings{{"a", "1"}}));
}

}  // namespace
}  // namespace kiai::test
