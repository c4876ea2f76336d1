#include "library/game/origin.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/io/sha256.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace kiai::library {
namespace {

constexpr std::string_view kArrivalProperty = "XKH";
constexpr std::string_view kOriginalProperty = "XKO";
constexpr std::string_view kNotesProperty = "XKI";
constexpr std::size_t kHashDigits = 24;

bool is_hash(std::string_view text) {
  return text.size() == kHashDigits &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// The command line names an option where the app has a control.
bool is_about_encoding(const std::string& note) {
  return note.find("--encoding") != std::string::npos;
}

}  // namespace

std::string content_hash(std::string_view bytes) {
  return to_hex(sha256(bytes)).substr(0, kHashDigits);
}

Arrival read_arrival(const go::SgfNode& root) {
  const std::string text = root.text(kArrivalProperty);
  const std::vector<std::string_view> words = split_words(text);
  if (words.size() != 2 || !is_hash(words[0])) return {};
  return {std::string(words[0]), parse_number<std::uint32_t>(words[1]).value_or(0)};
}

void write_arrival(const Arrival& arrival, go::SgfNode& root) {
  root.remove(kArrivalProperty);
  root.add(kArrivalProperty, fmt::format("{} {}", arrival.hash, arrival.seconds));
}

std::optional<Original> read_original(const go::SgfNode& root) {
  const std::string text = root.text(kOriginalProperty);
  const std::vector<std::string_view> words = split_words(text);
  if (words.size() != 4 || !is_hash(words[0])) return std::nullopt;
  return Original{std::string(words[0]), parse_number<int>(words[1]).value_or(0),
                  one_line(words[2]), words[3] == "guess"};
}

void write_original(const Original& original, go::SgfNode& root) {
  root.remove(kOriginalProperty);
  root.add(kOriginalProperty,
           fmt::format("{} {} {} {}", original.hash, original.index, original.encoding,
                       original.is_doubtful ? "guess" : "sure"));
}

go::GameFile adopt_game(const go::RecordFile& file, int index, const std::string& file_hash) {
  go::GameFile game = go::read_game(file, index);
  std::erase_if(game.notes, is_about_encoding);
  // The notes of a whole game are worked out again whenever it is read. These would be lost.
  const std::vector<std::string> notes = game.notes.empty() ? game.notes : file.read(index).notes;
  for (const std::string& note : notes) {
    game.tree.root().add(kNotesProperty, note);
    std::erase(game.notes, note);
  }
  const DecodedText& decoded = file.decoded();
  const bool is_doubtful =
      decoded.evidence != DecodedText::Evidence::kCertain || decoded.has_bad_bytes;
  if (decoded.encoding != "UTF-8" || is_doubtful || !notes.empty()) {
    write_original({file_hash, index, decoded.encoding, is_doubtful}, game.tree.root());
  }
  return game;
}

std::vector<std::string> notes_of(const go::GameFile& file) {
  const std::string kept = file.tree.root().text(kNotesProperty);
  const std::vector<std::string_view> lines = split_lines(kept);
  std::vector<std::string> notes(lines.begin(), lines.end());
  notes.insert(notes.end(), file.notes.begin(), file.notes.end());
  const std::optional<Original> original = read_original(file.tree.root());
  if (original && original->is_doubtful) {
    notes.push_back(fmt::format("The text is read as {}, which may be wrong.", original->encoding));
  }
  return notes;
}

bool replace_texts(const go::SgfTree& was, const go::SgfTree& now, go::SgfTree& tree) {
  const auto values_in = [](const go::SgfTree& source) {
    std::vector<std::pair<std::string_view, std::string_view>> values;
    for (const go::SgfNode& node : source.nodes) {
      for (const go::SgfNode::Property& property : node.properties) {
        for (const std::string& value : property.values) values.emplace_back(property.name, value);
      }
    }
    return values;
  };
  const auto before = values_in(was);
  const auto after = values_in(now);
  const auto name_of = [](const auto& value) { return value.first; };
  if (was.nodes.size() != now.nodes.size() ||
      !std::ranges::equal(before, after, {}, name_of, name_of)) {
    return false;
  }
  // Different texts may have been garbled into the same one, so they are replaced in their order.
  std::multimap<std::pair<std::string_view, std::string_view>, std::string_view> replacements;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != after[i]) replacements.emplace(before[i], after[i].second);
  }
  for (go::SgfNode& node : tree.nodes) {
    for (go::SgfNode::Property& property : node.properties) {
      for (std::string& value : property.values) {
        const std::pair<std::string_view, std::string_view> key(property.name, value);
        const auto found = replacements.lower_bound(key);
        if (found == replacements.end() || found->first != key) continue;
        value = found->second;
        replacements.erase(found);
      }
    }
  }
  return true;
}

}  // namespace kiai::library
