#include "http/router.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/text/json.h"
#include "base/text/text.h"

namespace kiai::http {
namespace {

// Nothing loads from elsewhere, and markup that slipped into a page could run no script.
constexpr const char* kContentPolicy =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

std::string percent_decoded(const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &length), curl_free);
  return {decoded.get(), static_cast<std::size_t>(length)};
}

std::string path_of(const RequestHead& head) {
  return percent_decoded(head.target.substr(0, head.target.find('?')));
}

// Of a name that is given twice, the first value counts.
Settings query_of(const RequestHead& head) {
  Settings query;
  for (std::size_t mark = head.target.find('?'); mark != std::string::npos;) {
    const std::size_t start = mark + 1;
    mark = head.target.find('&', start);
    std::string pair = head.target.substr(start, mark - start);
    std::ranges::replace(pair, '+', ' ');
    const std::size_t equals = pair.find('=');
    query.emplace(percent_decoded(pair.substr(0, equals)),
                  equals == std::string::npos ? "" : percent_decoded(pair.substr(equals + 1)));
  }
  return query;
}

std::optional<Response> refuse_other_sites(const RequestHead& head) {
  const std::string host = head.header("host");
  if (!is_loopback_name(host))
    return error_response(403, "open this page as 127.0.0.1 or localhost");
  // An image or a script tag sends no origin. A link to the front page may come from anywhere.
  const bool is_embedded = path_of(head) != "/" && head.header("sec-fetch-site").ends_with("-site");
  if (is_embedded ||
      (head.headers.contains("origin") && head.header("origin") != "http://" + host)) {
    return error_response(403, "other sites may not use this server");
  }
  return std::nullopt;
}

std::optional<Response> refuse_upload(const RequestHead& head, std::size_t max_bytes) {
  const auto length = parse_number<std::uint64_t>(head.header("content-length"));
  if (!length || head.headers.contains("transfer-encoding")) {
    return error_response(411, "state the upload's length");
  }
  if (*length > max_bytes) {
    return error_response(413, fmt::format("an upload may have at most {} KiB", max_bytes >> 10));
  }
  // No form can send these types, and no other site's script without asking first.
  const std::string type = head.header("content-type");
  if (head.headers.contains("content-encoding") ||
      (type != "application/json" && type != "application/octet-stream")) {
    return error_response(415, "send uncompressed application/json or application/octet-stream");
  }
  return std::nullopt;
}

void gzip_if_text(WebReply& reply) {
  const std::string_view type = reply.type;
  if (reply.body.empty() || !(type.starts_with("text/") || type == "application/json")) return;
  constexpr int kGzipWindow = MAX_WBITS + 16;  // The 16 asks zlib for a gzip header.
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, /*memLevel=*/8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return;
  }
  std::string packed(deflateBound(&stream, reply.body.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(reply.body.data());
  stream.avail_in = reply.body.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  if (deflate(&stream, Z_FINISH) == Z_STREAM_END) {
    reply.body = packed.substr(0, stream.total_out);
    reply.headers["Content-Encoding"] = "gzip";
  }
  deflateEnd(&stream);
}

void attach_file(const Path& path, Response& response) {
  // Once it is open, the download survives the run deleting the file.
  const auto file = std::make_shared<Descriptor>(path, Access::kRead);
  const std::int64_t size = file->size();
  if (size <= 0) throw NotFound("that file is no longer stored");
  std::string name = path.filename().string();
  std::erase_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-' && c != '.'; });
  response.headers["Content-Disposition"] = fmt::format(R"(attachment; filename="{}")", name);
  response.headers["Content-Type"] = "application/octet-stream";
  response.size = size;
  response.read = [file](std::size_t offset, std::size_t count) {
    std::string block(count, '\0');
    block.resize(
        std::max<std::int64_t>(0, file->read_at(static_cast<std::int64_t>(offset), block)));
    return block;
  };
}

Response response_of(WebReply reply) {
  Response response{reply.status, std::move(reply.headers)};
  response.headers.insert({{"Content-Type", reply.type},
                           {"Content-Security-Policy", kContentPolicy},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Cache-Control", "no-store"}});
  if (!reply.download.empty()) {
    attach_file(reply.download, response);
    return response;
  }
  if (!reply.shared_body) {
    const auto body = std::make_shared<const std::string>(std::move(reply.body));
    reply.shared_body = {body, body->data()};
    reply.shared_bytes = body->size();
  }
  response.size = reply.shared_bytes;
  response.read = [bytes = reply.shared_body](std::size_t offset, std::size_t count) {
    return std::string(bytes.get() + offset, count);
  };
  return response;
}

}  // namespace

std::string RequestHead::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found != headers.end() ? found->second : "";
}

Response error_response(int status, const std::string& reason) {
  return response_of({.body = dump_json(nlohmann::json{{"error", reason}}), .status = status});
}

std::string Router::route_of(const RequestHead& head) const {
  const std::string exact = (head.method == "HEAD" ? "GET" : head.method) + " " + path_of(head);
  return routes_.contains(exact) ? exact : exact.substr(0, exact.rfind('/') + 1) + '*';
}

std::optional<Response> Router::screen(const RequestHead& head) const {
  if (audience_ == Audience::kOwner) {
    if (std::optional<Response> refusal = refuse_other_sites(head)) return refusal;
  }
  if (!routes_.contains(route_of(head))) return error_response(404, "there is no such page");
  if (head.method == "POST") return refuse_upload(head, max_upload_bytes_);
  if (megabytes_.try_spend(head.address, 0) && requests_.try_spend(head.address, 1))
    return std::nullopt;
  return error_response(429, "your address has asked for too much; wait a little");
}

Response Router::answer(const RequestHead& head, std::string body) const {
  const bool is_owner = audience_ == Audience::kOwner;
  try {
    WebReply reply = routes_.at(route_of(head))({.query = query_of(head),
                                                 .body = std::move(body),
                                                 .path = path_of(head),
                                                 .authorization = head.header("authorization"),
                                                 .range = head.header("range"),
                                                 .address = head.address});
    // The owner is on this machine, where compression would only cost time.
    if (!is_owner && head.header("accept-encoding").find("gzip") != std::string::npos) {
      gzip_if_text(reply);
    }
    Response response = response_of(std::move(reply));
    if (head.method == "GET")
      megabytes_.try_spend(head.address, static_cast<double>(response.size) / 1e6);
    return response;
  } catch (const HttpError& error) {
    return error_response(error.status(), error.what());
  } catch (const UsageError& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return error_response(500, is_owner ? error.what() : "the run cannot be read just now");
  }
}

}  // namespace kiai::http
