#include "hosting/worker/host_client.h"

#include <fmt/format.h>

#include <fstream>

#include "base/io/sha256.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "net/formats/net_file.h"

namespace kiai::hosting {
namespace {

constexpr std::size_t kNetFilesKept = 4;

[[noreturn]] void fail_with(const http::HttpAnswer& answer) {
  std::string cause = fmt::format("the host answers with status {}", answer.status);
  try {
    cause = one_line(from_message<ErrorReply>(answer.body).error);
  } catch (const Error&) {
    throw http::Unavailable(cause);  // From a proxy, or a hotel's network.
  }
  const bool is_final = answer.status == 401 || answer.status == 403 || answer.status == 426;
  if (is_final) throw Error(cause);
  throw http::Unavailable(cause);
}

bool is_net_hash(const std::string& text) { return is_hex(text, 2 * sizeof(Digest)); }

bool is_within_bounds(const CallReply& reply, const Call& call) {
  const Job& rating = reply.rating;
  const bool has_sound_rating =
      rating.id == 0 || (rating.games > 0 && rating.games <= call.rating_games &&
                         rating.nets.size() == 2 && std::ranges::all_of(rating.nets, is_net_hash));
  return has_sound_rating && (reply.net.empty() || is_net_hash(reply.net)) &&
         reply.simulations >= 1 && reply.simulations <= 10'000 && reply.lease_seconds >= 1 &&
         reply.lease_seconds <= 3600;
}

// Adds to what the file has. False if the server has no such net.
bool download_net(http::HttpClient& server, const std::string& hash, const Path& file) {
  std::uintmax_t size = std::filesystem::exists(file) ? std::filesystem::file_size(file) : 0;
  http::HttpCall call{.path = "nets/" + hash};
  if (size > 0) call.headers["Range"] = fmt::format("bytes={}-", size);
  std::ofstream out;
  call.receive = [&](int status, std::string_view piece) {
    if (!out.is_open()) {
      if (status != 206) size = 0;
      out.open(file, std::ios::binary | (status == 206 ? std::ios::app : std::ios::trunc));
    }
    size += piece.size();
    return size <= net::kMaxNetBytes && out.write(piece.data(), std::ssize(piece)) &&
           !interrupted();
  };
  const http::HttpAnswer answer = server.call(call);
  if (answer.status == 404) return false;
  if (answer.status / 100 != 2 && answer.status != 416)
    throw http::Unavailable(fmt::format("a net's download got status {}", answer.status));
  return true;
}

// Deletes a file with another hash.
std::optional<std::string> read_if_sound(const Path& file, const std::string& hash) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  std::string bytes = read_file(file, net::kMaxNetBytes);
  if (to_hex(sha256(bytes)) == hash) return bytes;
  std::filesystem::remove(file);
  return std::nullopt;
}

void keep_newest_files(const Path& folder) {
  std::multimap<std::filesystem::file_time_type, Path, std::greater<>> files;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    files.emplace(file.last_write_time(), file);
  std::size_t count = 0;
  for (const auto& [time, file] : files) {
    if (++count > kNetFilesKept) std::filesystem::remove(file);
  }
}

}  // namespace

http::HttpAnswer HostClient::send(const char* route, std::string body) const {
  return host_->call({.path = fmt::format("api/work/{}?protocol={}", route, kProtocolVersion),
                      .headers = {{"Authorization", "Bearer " + token_}},
                      .body = std::move(body)});
}

std::string HostClient::post(const char* route, const std::string& body) const {
  http::HttpAnswer answer = send(route, body);
  if (answer.status == 401 && !name_.empty()) {
    answer = send("join", to_message(Application{name_}));
    if (answer.status == 404) throw Error("this run takes only invited workers");
    if (answer.status / 100 == 2) answer = send(route, body);
  }
  if (answer.status / 100 != 2) fail_with(answer);
  return std::move(answer.body);
}

CallReply HostClient::call(Call call, std::string_view packed) const {
  call.revision = kWorkerRevision;
  CallReply reply;
  try {
    reply = from_message<CallReply>(post("call", Envelope{to_message(call), packed}.wrapped()));
  } catch (const UsageError&) {
    throw http::Unavailable("something other than a kiai host answers at that address");
  }
  if (!is_within_bounds(reply, call))
    throw Error("the host's reply is out of bounds; tell the host");
  return reply;
}

void HostClient::upload(const std::string& packed) const { post("upload", packed); }

std::optional<std::string> HostClient::net(const std::string& hash, const Path& folder) const {
  make_directory(folder);
  const Path whole = folder / hash;
  const Path partial = folder / (hash + ".part");
  if (std::optional<std::string> bytes = read_if_sound(whole, hash)) return bytes;

  std::optional<std::string> bytes;
  try {
    if (mirror_) {
      http::HttpClient mirror(*mirror_);
      if (download_net(mirror, hash, partial)) bytes = read_if_sound(partial, hash);
    }
  } catch (const http::Unavailable&) {
    bytes.reset();  // The host has it too.
  }
  if (!bytes) {
    if (!download_net(*host_, hash, partial)) return std::nullopt;
    bytes = read_if_sound(partial, hash);
  }
  if (!bytes) throw http::Unavailable("a net came with the wrong hash");
  std::filesystem::rename(partial, whole);
  keep_newest_files(folder);
  return bytes;
}

}  // namespace kiai::hosting
