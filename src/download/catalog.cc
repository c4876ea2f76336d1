#include "download/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>

#include "base/io/sha256.h"
#include "base/text/json.h"
#include "base/text/text.h"
#include "net/formats/net_file.h"
#include "net/store/installed_nets.h"

namespace kiai::download {
namespace {

using Json = nlohmann::json;

// Ratings compare only the nets of one training run, and this has been the public one since 2020.
constexpr std::string_view kRun = "kata1";
constexpr std::size_t kMaxPageBytes = 16 << 20;
constexpr std::size_t kMaxNameLength = 128;  // The server's own limit.
constexpr std::size_t kMaxUrlLength = 2048;
constexpr std::size_t kMostShapes = 64;  // Each costs a request.
constexpr int kTriesAShape = 3;          // The best may have been withdrawn.
constexpr double kEloPerLogGamma = 400 * std::numbers::log10e;
constexpr double kMaxLogGamma = 1e4;

class UnsoundReply : public Error {
 public:
  using Error::Error;
};

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

// Such a name is safe in a path, in an address and on a terminal. Its start keeps it apart from
// options, from kiai's own names for nets, and from Windows's devices.
bool is_net_name(std::string_view name) {
  return name.starts_with(fmt::format("{}-", kRun)) && name.size() <= kMaxNameLength &&
         has_only(to_lower(name), "abcdefghijklmnopqrstuvwxyz0123456789-");
}

// What came over TLS may lead only to TLS.
bool is_file_url(std::string_view url, bool needs_tls) {
  return (url.starts_with("https://") || (url.starts_with("http://") && !needs_tls)) &&
         url.size() <= kMaxUrlLength &&
         std::ranges::all_of(url, [](char letter) { return letter > ' ' && letter <= '~'; });
}

// KataGo marks them with "tf", as in kata1-tf3-b11c768 and b10c384h6nbttflrs.
bool names_transformer(std::string_view words) { return words.find("tf") != std::string::npos; }

// Neither an array nor an object if it is malformed.
Json parse_page(const std::string& page) {
  return is_nested_too_deeply(page) ? Json() : Json::parse(page, nullptr, false);
}

// Empty unless `entry` has such a string.
std::string text_in(const Json& entry, const char* key) {
  const auto found = entry.find(key);
  return found != entry.end() && found->is_string() ? found->get<std::string>() : "";
}

std::optional<double> number_in(const Json& entry, const char* key, double least, double most) {
  const auto found = entry.find(key);
  if (found == entry.end() || !found->is_number()) return std::nullopt;
  const auto number = found->get<double>();
  return number >= least && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace

Catalog::Catalog(std::string_view server_url) : server_(http::ServerAddress::parse(server_url)) {
  const std::optional<std::string> page =
      fetch_page(fmt::format("api/networks-for-elo/?run__name={}&format=json", kRun));
  const Json entries = parse_page(page.value_or(""));
  if (!entries.is_array()) refuse_reply("it has no list of nets");
  for (const Json& entry : entries) {
    const std::string name = text_in(entry, "name");
    const auto strength = number_in(entry, "log_gamma", -kMaxLogGamma, kMaxLogGamma);
    const auto error = number_in(entry, "log_gamma_uncertainty", 0, kMaxLogGamma);
    // One odd entry must not hide the rest.
    if (!is_net_name(name) || !strength || !error) continue;
    ratings_.push_back({name, text_in(entry, "network_size"), kEloPerLogGamma * *strength,
                        kEloPerLogGamma * (*strength - 2 * *error)});
  }
  std::ranges::stable_sort(ratings_, std::greater(), &Rating::least_elo);
}

std::vector<PublishedNet> Catalog::best_of_each_shape() {
  std::vector<PublishedNet> nets;
  std::map<std::string, int> tries_left;  // By shape.
  std::exception_ptr first_flaw;
  for (const Rating& rating : ratings_) {
    if (tries_left.size() < kMostShapes) tries_left.emplace(rating.shape, kTriesAShape);
    const auto shape = tries_left.find(rating.shape);
    if (shape == tries_left.end() || shape->second-- <= 0) continue;
    try {
      if (std::optional<PublishedNet> net = describe(rating.name)) {
        nets.push_back(std::move(*net));
        shape->second = 0;
      }
    } catch (const UnsoundReply&) {
      if (!first_flaw) first_flaw = std::current_exception();
    }
  }
  if (nets.empty() && first_flaw) std::rethrow_exception(first_flaw);
  if (nets.empty()) refuse_reply("it offers no net");
  return nets;
}

PublishedNet Catalog::find(std::string_view name) {
  const std::string wanted(net::without_net_ending(name));
  // A net that is too new for a rating is found by its whole name.
  if (is_net_name(wanted)) {
    if (std::optional<PublishedNet> net = describe(wanted)) return *net;
  }
  int tries_left = kTriesAShape;
  for (const Rating& rating : ratings_) {
    if (!net::is_part_of_name(wanted, rating.name) || tries_left-- <= 0) continue;
    if (std::optional<PublishedNet> net = describe(rating.name)) return *net;
  }
  throw Error(fmt::format("{} has no net named {}; `kiai net list` shows the best of each shape",
                          server_.url(), name));
}

std::optional<std::string> Catalog::fetch_page(const std::string& path) {
  std::string page;
  const bool exists = web_.get(server_.url() + path, 0, [&](const http::FilePiece& piece) {
    if (page.append(piece.bytes).size() > kMaxPageBytes) refuse_reply("its reply is too long");
    return true;
  });
  return exists ? std::optional(std::move(page)) : std::nullopt;
}

std::optional<PublishedNet> Catalog::describe(const std::string& name) {
  const std::optional<std::string> page =
      fetch_page(fmt::format("api/networks/{}/?format=json", name));
  if (!page) return std::nullopt;
  const Json entry = parse_page(*page);
  if (text_in(entry, "name") != name) refuse_reply(fmt::format("it does not describe {}", name));

  PublishedNet net{.name = name,
                   .url = text_in(entry, "model_file"),
                   .sha256 = to_lower(text_in(entry, "model_file_sha256"))};
  if (net.url.empty()) return std::nullopt;  // A run starts with a random player.
  if (!is_file_url(net.url, server_.has_tls)) {
    refuse_reply(fmt::format("its address for {} is unsafe", name));
  }
  if (net.sha256.size() != 2 * sizeof(Digest) || !has_only(net.sha256, "0123456789abcdef")) {
    refuse_reply(fmt::format("it has no SHA-256 for {}", name));
  }
  const auto bytes = number_in(entry, "model_file_bytes", 1, net::kMaxNetBytes);
  if (!bytes) refuse_reply(fmt::format("its size for {} is not from 1 byte to 2 GiB", name));
  net.bytes = static_cast<std::int64_t>(*bytes);
  net.is_text = net.url.substr(0, net.url.find('?')).ends_with(".txt.gz");
  net.is_transformer = names_transformer(name) || names_transformer(text_in(entry, "network_size"));
  const auto rating = std::ranges::find(ratings_, name, &Rating::name);
  if (rating != ratings_.end()) net.elo = rating->elo;
  return net;
}

void Catalog::refuse_reply(std::string_view flaw) const {
  throw UnsoundReply(
      fmt::format("{} does not answer as KataGo's server should: {}", server_.url(), flaw));
}

}  // namespace kiai::download
