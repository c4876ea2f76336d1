// The client against the server, on loopback. web/test/server.test.js covers the server's refusals.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <utility>

#include "base/io/scratch_directory.h"
#include "base/os/system.h"
#include "http/certificate.h"
#include "http/client.h"
#include "http/server.h"

namespace kiai::http {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr std::size_t kTestUploadBytes = 1 << 20;

Routes echo_routes() {
  return {{"GET /text", [](const WebRequest& request) { return WebReply{request.text("a")}; }},
          {"POST /echo", [](const WebRequest& request) { return WebReply{request.body}; }}};
}

ServerAddress address_of(const HttpServer& server, const std::string& pin = "") {
  return ServerAddress::parse(server.endpoint().url(), pin);
}

// A client that sends exactly the bytes that it is given.
class RawClient {
 public:
  explicit RawClient(const HttpServer& server, const char* from = "127.0.0.1") {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {::inet_addr(from)}};
    EXPECT_EQ(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    address.sin_addr.s_addr = ::inet_addr("127.0.0.1");
    address.sin_port = htons(server.endpoint().port);
    EXPECT_EQ(::connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  }

  void send(std::string_view bytes) const {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  std::string first_block() const {
    std::string block(4096, '\0');
    block.resize(std::max<std::int64_t>(socket_.read(block), 0));
    return block;
  }

  // Until the server closes the connection, or what has come ends with `last`.
  std::string receive(std::string_view last = {}) const {
    std::string text;
    std::array<char, 4096> block{};
    while (last.empty() || !text.ends_with(last)) {
      const std::int64_t count = socket_.read(block);
      if (count <= 0) break;
      text.append(block.data(), count);
    }
    return text;
  }

 private:
  Descriptor socket_{::socket(AF_INET, SOCK_STREAM, 0)};
};

constexpr std::string_view kLastRequest = "GET /text?a=last HTTP/1.1\r\nConnection: close\r\n\r\n";

TEST(Addresses, AreHttpOrHttpsWithAHostAndAPath) {
  for (const char* url : {"http://go.example/", "https://go.example:443/a/b/",
                          "https://[2001:db8::a]:8362/", "http://my_host:80/"}) {
    EXPECT_EQ(ServerAddress::parse(url).url(), url);
  }
  EXPECT_EQ(ServerAddress::parse("https://go.example").url(), "https://go.example/");
  for (const char* url :
       {"", "go.example", "file:///a", "ftp://go.example/", "https://", "https://ann@go.example/",
        "https://go.example/?a", "https://go.example/#a", "https://go.example/a b",
        "https://go.example:99999/", "https://[::1/"}) {
    EXPECT_THROW(ServerAddress::parse(url), UsageError) << url;
  }
}

TEST(Http, CarriesQueriesAndBodiesOfAnyAllowedSize) {
  const HttpServer server(echo_routes(), Audience::kOwner, {}, kTestUploadBytes);
  HttpClient client(address_of(server));
  EXPECT_EQ(client.call({"text?b&a=x+%2B%00%26&a=second"}).body, std::string("x +\0&", 5));
  std::string body;
  for (const std::size_t size : {1, 65'535, 65'536, 65'537, 1 << 20}) {
    while (body.size() < size) body += static_cast<char>(body.size() % 251);
    EXPECT_TRUE(client.call({.path = "echo", .body = body}).body == body) << size;
  }
  EXPECT_EQ(client.call({.path = "echo", .body = body + '!'}).status, 413);
  EXPECT_EQ(client.call({"text?a=again"}).body, "again");
}

TEST(Http, WorksOverIpv6) {
  std::optional<HttpServer> server;
  try {
    server.emplace(echo_routes(), Audience::kOwner, Endpoint{.host = "::1"}, 0);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  EXPECT_EQ(call_server(address_of(*server), {"text?a=6"}).body, "6");
}

TEST(HttpClients, FollowNoRedirectInflateNothingAndLimitAnswers) {
  Routes routes = echo_routes();
  routes["GET /moved"] = [](const WebRequest& /*request*/) {
    return WebReply{.status = 302, .headers = {{"Location", "/text"}}};
  };
  routes["GET /long"] = [](const WebRequest& /*request*/) {
    return WebReply{std::string((4 << 20) + 1, 'x')};
  };
  const HttpServer server(routes, Audience::kPublic, {}, 0);
  HttpClient client(address_of(server));
  EXPECT_EQ(client.call({"moved"}).status, 302);
  EXPECT_THAT(client.call({"text?a=1", {{"Accept-Encoding", "gzip"}}}).body,
              StartsWith("\x1f\x8b"));
  EXPECT_THROW(client.call({"long"}), Unavailable);
}

TEST(HttpClients, SendNothingToAServerWithAnotherCertificate) {
  const ScratchDirectory folder;
  const auto identity = [&](const std::string& name, int port) {
    Endpoint endpoint{"127.0.0.1", port, folder.path() / name, folder.path() / (name + ".key")};
    return std::pair{endpoint, ensure_self_signed(endpoint.certificate, endpoint.key)};
  };
  std::atomic<int> requests = 0;
  const Routes routes{{"GET /", [&](const WebRequest& /*request*/) {
                         return WebReply{std::to_string(++requests)};
                       }}};
  const auto [first, pin] = identity("first", 0);
  std::optional<HttpServer> server(std::in_place, routes, Audience::kPublic, first, 0);
  const int port = server->endpoint().port;
  HttpClient client(address_of(*server, pin));
  EXPECT_EQ(client.call({}).body, "1");

  server.emplace(routes, Audience::kPublic, identity("second", port).first, 0);
  const auto refuses = ThrowsMessage<Unavailable>(HasSubstr("not the expected one"));
  EXPECT_THAT([&] { client.call({}); }, refuses);
  EXPECT_THAT([&] { call_server(address_of(*server, pin), {}); }, refuses);
  EXPECT_THROW(call_server(address_of(*server), {}), Unavailable);

  server.emplace(routes, Audience::kPublic, identity("first", port).first, 0);
  EXPECT_EQ(client.call({}).body, "2");
}

TEST(HttpServers, AnswerSeveralRequestsOnOneConnection) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, kTestUploadBytes);
  const RawClient client(server);
  client.send(
      "POST /echo HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 2\r\n"
      "Expect: 100-continue\r\n\r\n");
  EXPECT_THAT(client.receive("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  client.send("{}HEAD /text?a=unsent HTTP/1.1\r\n\r\n" + std::string(kLastRequest));
  const std::string text = client.receive();
  EXPECT_THAT(text, HasSubstr("\r\n\r\n{}HTTP/1.1 200"));
  EXPECT_THAT(text, Not(HasSubstr("unsent")));
  EXPECT_THAT(text, EndsWith("last"));
}

TEST(HttpServers, NeverTakeAnUnreadBodyForARequest) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, kTestUploadBytes);
  for (const std::string start : {"POST /echo", "POST /missing", "GET /text"}) {
    const RawClient client(server);
    client.send(start + " HTTP/1.1\r\nContent-Length: " + std::to_string(kLastRequest.size()) +
                "\r\n\r\n" + std::string(kLastRequest));
    EXPECT_THAT(client.receive(), testing::AllOf(StartsWith("HTTP/1.1"), Not(HasSubstr("last"))));
  }
}

TEST(HttpServers, RefuseLongHeadersAndWhatIsNotHttp) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, 0);
  const auto answer_to = [&](const std::string& bytes) {
    const RawClient client(server);
    client.send(bytes);
    return client.receive();
  };
  std::string many = "GET /text HTTP/1.1\r\n";
  while (many.size() < 100'000) many += "A: b\r\n";
  EXPECT_THAT(answer_to(many), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(answer_to("GET /" + std::string(100'000, 'a')), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(answer_to("boardsize 19\r\n\r\n"), StartsWith("HTTP/1.1 400"));
}

TEST(HttpServers, CloseAConnectionThatMissesItsDeadline) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, 10, {.seconds = 0.05});
  for (const char* unfinished :
       {"", "GET /text HTTP/1.1\r\n",
        "POST /echo HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{"}) {
    const RawClient client(server);
    client.send(unfinished);
    EXPECT_EQ(client.receive(), "");
  }
}

TEST(HttpServers, MakeRoomAtTheExpenseOfTheAddressWithTheMostConnections) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, 0,
                          {.most_open = 80, .seconds = 3600});
  const RawClient oldest(server);
  std::vector<RawClient> idle;
  while (idle.size() < 200) idle.emplace_back(server, "127.0.0.2").send("GET /te");
  EXPECT_EQ(call_server(address_of(server), {"text?a=new"}).body, "new");
  EXPECT_EQ(idle.front().receive(), "");
  oldest.send(kLastRequest);
  EXPECT_THAT(oldest.receive(), EndsWith("last"));
}

TEST(HttpServers, KeepOnlySoManyConnectionsOfOneAddress) {
  const HttpServer server(echo_routes(), Audience::kPublic, {}, 0,
                          {.most_of_address = 3, .seconds = 3600});
  const RawClient other(server, "127.0.0.3");
  std::vector<RawClient> idle;
  while (idle.size() < 10) idle.emplace_back(server, "127.0.0.2");
  EXPECT_EQ(idle.front().receive(), "");
  for (const RawClient* kept : {&other, &std::as_const(idle).back()}) {
    kept->send(kLastRequest);
    EXPECT_THAT(kept->receive(), EndsWith("last"));
  }
}

TEST(HttpServers, BelieveOnlyAProxyAboutTheClientsAddress) {
  const Routes routes{
      {"GET /", [](const WebRequest& request) { return WebReply{"<" + request.address + ">"}; }}};
  const auto seen = [&](bool is_behind_proxy, const char* from, const std::string& forwarded) {
    const HttpServer server(routes, Audience::kPublic, {.is_behind_proxy = is_behind_proxy}, 0);
    const RawClient client(server, from);
    client.send("GET / HTTP/1.1\r\nConnection: close\r\n" + forwarded + "\r\n");
    return client.receive();
  };
  const std::string two = "x-forwarded-for: 127.0.0.1\r\nX-Forwarded-For: 192.0.2.1, 192.0.2.2\r\n";
  EXPECT_THAT(seen(false, "127.0.0.1", ""), EndsWith("<>"));
  EXPECT_THAT(seen(false, "127.0.0.2", two), EndsWith("<127.0.0.2>"));
  EXPECT_THAT(seen(true, "127.0.0.2", two), EndsWith("<192.0.2.2>"));
  EXPECT_THAT(seen(false, "127.0.0.1", "X-Forwarded-For: ::ffff:192.0.2.3\r\n"),
              EndsWith("<192.0.2.3>"));
  EXPECT_THAT(seen(true, "127.0.0.2", "X-Forwarded-For: 2001:db8:1:2ff::9\r\n"),
              EndsWith("<2001:db8:1:200::>"));
  EXPECT_THAT(seen(true, "127.0.0.2", "X-Forwarded-For: junk\r\n"), EndsWith("<unknown>"));
}

TEST(HttpServers, LimitEachAddressesRequestsAndBytes) {
  Routes routes = echo_routes();
  routes["GET /huge"] = [](const WebRequest& /*request*/) {
    static const std::string block(1 << 26, 'x');
    return WebReply{.shared_body = {std::shared_ptr<char>(), block.data()},
                    .shared_bytes = block.size()};
  };
  const HttpServer server(routes, Audience::kPublic, {}, 0);
  const auto answered = [&](const char* from, const std::string& path) {
    int count = 0;
    for (; count < 1000; ++count) {
      const RawClient client(server, from);
      client.send("GET " + path + " HTTP/1.1\r\n\r\n");
      if (client.first_block().starts_with("HTTP/1.1 429")) break;
    }
    return count;
  };
  EXPECT_THAT(answered("127.0.0.2", "/text"), testing::AllOf(testing::Ge(100), testing::Lt(1000)));
  EXPECT_THAT(answered("127.0.0.3", "/huge"), testing::AllOf(testing::Ge(15), testing::Lt(30)));
  EXPECT_EQ(answered("127.0.0.1", "/text"), 1000);
}

TEST(HttpServers, ListenOnAFreePortThatWasKeptFromOthers) {
  const Endpoint endpoint{.port = free_port()};
  const Descriptor other(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(endpoint.port),
                      .sin_addr = {::inet_addr("127.0.0.1")}};
  EXPECT_NE(::bind(other.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  const HttpServer server(echo_routes(), Audience::kPublic, endpoint, 0);
  EXPECT_EQ(call_server(address_of(server), {"text?a=kept"}).body, "kept");
}

TEST(HttpServers, SendTheRepliesThatTheyOweBeforeTheyStop) {
  std::promise<void> has_started;
  std::promise<void> may_end;
  const Routes routes{{"GET /text", [&](const WebRequest& /*request*/) {
                         has_started.set_value();
                         may_end.get_future().wait();
                         return WebReply{"owed"};
                       }}};
  std::optional<HttpServer> server(std::in_place, routes, Audience::kPublic, Endpoint(), 0);
  const RawClient idle(*server);
  const RawClient waiting(*server);
  waiting.send("GET /text HTTP/1.1\r\n\r\n");
  has_started.get_future().wait();
  const std::jthread stopper([&] { server.reset(); });
  EXPECT_EQ(idle.receive(), "");
  may_end.set_value();
  EXPECT_THAT(waiting.receive(), EndsWith("owed"));
}

}  // namespace
}  // namespace kiai::http
