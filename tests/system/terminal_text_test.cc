// A user's text reaches the terminal as text, on either stream.
#include <gmock/gmock.h>

#include "support/program.h"

namespace kiai::test {
namespace {

TEST(TerminalText, AFilesNameCannotSteerTheTerminal) {
  const ScratchDirectory scratch;
  const std::string path = scratch.path() / "\x1b[2J";
  write_file_atomically(path + ".sgf", "(;SZ[5]KM[7]RE[B+R];B[cc])");
  for (const Words& command :
       {Words{"data", "import", path + ".sgf", path}, Words{"data", "export", path, path + "-sgf"},
        Words{"genconfig", "--output", path + ".cfg"}, Words{"net", "info", path + ".absent"}}) {
    const Exit exit = run(command);
    EXPECT_THAT(exit.out + exit.err, testing::AllOf(testing::HasSubstr("\\x1b[2J"),
                                                    testing::Not(testing::HasSubstr("\x1b"))));
  }
}

}  // namespace
}  // namespace kiai::test
