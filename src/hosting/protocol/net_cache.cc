#include "hosting/protocol/net_cache.h"

#include "base/io/sha256.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {
namespace {

constexpr std::size_t kNetsCached = 6;

}  // namespace

std::shared_ptr<const std::string> NetCache::kept(const std::string& sha256) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [hash, bytes] : nets_) {
    if (hash == sha256) return bytes;
  }
  return nullptr;
}

std::shared_ptr<const std::string> NetCache::find(const std::string& hash) {
  if (auto bytes = kept(hash)) return bytes;
  const std::scoped_lock one_at_a_time(fetching_);
  if (auto bytes = kept(hash)) return bytes;

  std::string bytes;
  for (std::size_t expected = 0; bytes.size() == expected; expected += kPieceBytes) {
    bytes += bus_.ask(Topic::kNet, to_message(FileRequest{hash, std::ssize(bytes)}));
  }
  if (to_hex(sha256(bytes)) != hash) return nullptr;

  const std::scoped_lock lock(mutex_);
  if (nets_.size() == kNetsCached) nets_.pop_back();
  return nets_.emplace_front(hash, std::make_shared<const std::string>(std::move(bytes))).second;
}

}  // namespace kiai::hosting
