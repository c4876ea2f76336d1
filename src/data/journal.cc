#include "data/journal.h"

#include "base/io/bytes.h"
#include "data/compression.h"

namespace kiai::data {

bool append_to_journal(const Descriptor& journal, std::string_view piece) {
  const std::string frame = frame_quickly(piece);
  std::string entry;
  append_bytes(entry, static_cast<std::uint32_t>(frame.size()));
  return journal.write_all(entry += frame);
}

JournalContent read_journal(const Path& file, std::size_t max_bytes) {
  const std::string bytes = read_file(file, max_bytes);
  JournalContent content;
  for (ByteReader reader(bytes); reader.rest().size() >= sizeof(std::uint32_t);) {
    const auto length = reader.read<std::uint32_t>();
    if (length > reader.rest().size()) {
      content.is_damaged = length > max_bytes;
      break;
    }
    try {
      content.pieces += decompress(reader.take(length), max_bytes - content.pieces.size());
    } catch (const Error&) {
      content.is_damaged = true;
      break;
    }
  }
  return content;
}

}  // namespace kiai::data
