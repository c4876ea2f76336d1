#include "download/catalog.h"

#include <gmock/gmock.h>

#include "download/machine_speed.h"
#include "support/net_server.h"
#include "support/scratch_home.h"

namespace kiai::download {
namespace {

using test::Exchange;
using test::NetServer;
using testing::ElementsAre;

auto failure_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

std::vector<std::string> names_of(const std::vector<PublishedNet>& nets) {
  std::vector<std::string> names;
  names.reserve(nets.size());
  for (const PublishedNet& net : nets) names.push_back(net.name);
  return names;
}

class Catalogue : public testing::Test {
 protected:
  void publish_a_run() {
    server_.publish("kata1-random", "", 0, {{"model_file", nullptr}, {"is_random", true}});
    server_.publish("kata1-b6c96-s1", "a", 9000, {{"network_size", "b6c96"}});
    server_.publish("kata1-b6c96-s2", "bb", 9900,
                    {{"network_size", "b6c96"}, {"model_file", server_.url() + "/a.txt.gz?x=1"}});
    server_.publish("kata1-b6c96-s3", "c", 9950,
                    {{"network_size", "b6c96"}, {"log_gamma_uncertainty", 2}});
    server_.publish("kata1-b6c96-s4", "", 9990,
                    {{"network_size", "b6c96"}, {"model_file", nullptr}});
    server_.publish("kata1-tf2-b10c384-s9M", "d", 13700, {{"network_size", "b10c384"}});
    server_.publish("kata1-b18c384nbt-s4", "e", 13600, {{"network_size", "b18c384nbt"}});
  }

  std::vector<PublishedNet> best() const { return Catalog(server_.url()).best_of_each_shape(); }
  PublishedNet find(std::string_view name) const { return Catalog(server_.url()).find(name); }

  test::ScratchHome home_;
  NetServer server_;
};

TEST_F(Catalogue, OffersTheBestOfEachShapeThatIsSurelyRated) {
  publish_a_run();
  const std::vector<PublishedNet> nets = best();
  ASSERT_THAT(names_of(nets),
              ElementsAre("kata1-tf2-b10c384-s9M", "kata1-b18c384nbt-s4", "kata1-b6c96-s2"));
  EXPECT_TRUE(nets[0].is_transformer);
  EXPECT_FALSE(nets[1].is_transformer);
  EXPECT_EQ(nets[1].file_name(), "kata1-b18c384nbt-s4.bin.gz");
  EXPECT_EQ(nets[2].file_name(), "kata1-b6c96-s2.txt.gz");
  EXPECT_EQ(nets[2].bytes, 2);
  EXPECT_EQ(nets[2].sha256, to_hex(sha256("bb")));
  EXPECT_NEAR(*nets[2].elo, 9900, 1e-6);
}

TEST_F(Catalogue, FindsANetByItsNameOrTheBestByAPart) {
  publish_a_run();
  EXPECT_EQ(find("kata1-b6c96-s1").name, "kata1-b6c96-s1");
  EXPECT_EQ(find("kata1-b6c96-s3.bin.gz").name, "kata1-b6c96-s3");
  EXPECT_EQ(find("B6C96").name, "kata1-b6c96-s2");
  EXPECT_EQ(find("kata1-b6c96").name, "kata1-b6c96-s2");
  for (const char* name : {"b6", "random", "../../api", "kata1-a/../b", "kata1-none"}) {
    EXPECT_THAT([&] { find(name); }, failure_with("has no net named")) << name;
  }
  server_.serve_text(NetServer::kRatings, "[]");
  EXPECT_EQ(find("kata1-b6c96-s1").elo, std::nullopt) << "it is too new for a rating";
}

TEST_F(Catalogue, LeavesOutNamesThatAreNotPlainAndEntriesThatAreUnsound) {
  for (const std::string& name : std::vector<std::string>{
           "../escape", "kata1-/../../escape", "/tmp/escape", "kata1-..\\escape", "kata1-\x1b[2J",
           "kata1-\u009b2J", "kata1-a\nb", "kata1-a.b", "kata1-a?b", std::string("kata1-\0", 7),
           "builtin", "con", "--force", "", "kata1-" + std::string(200, 'a')}) {
    server_.publish(name, "x", 20'000);
  }
  server_.publish("kata1-unrated", "x", 0, {{"log_gamma", "high"}});
  server_.publish("kata1-boundless", "x", 0, {{"log_gamma", 1e300}});
  server_.publish("kata1-unhashed", "x", 20'000, {{"model_file_sha256", nullptr}});
  server_.publish("kata1-sound", "x", 1, {{"network_size", "\x1b[2J"}});
  EXPECT_THAT(names_of(best()), ElementsAre("kata1-sound"));
}

TEST_F(Catalogue, RefusesAnUnsoundDescriptionWithoutRepeatingIt) {
  const std::vector<std::tuple<const char*, nlohmann::json, const char*>> cases{
      {"name", "kata1-other", "does not describe"},
      {"model_file", "file://" + home_.path().string(), "unsafe"},
      {"model_file", "/relative.bin.gz", "unsafe"},
      {"model_file", server_.url() + "/\x1b[2J", "unsafe"},
      {"model_file", server_.url() + "/a\r\nHost: b", "unsafe"},
      {"model_file_sha256", "", "SHA-256"},
      {"model_file_sha256", "../" + std::string(61, 'a'), "SHA-256"},
      {"model_file_bytes", 0, "size"},
      {"model_file_bytes", -1, "size"},
      {"model_file_bytes", 1e30, "size"},
      {"model_file_bytes", "1", "size"}};
  for (const auto& [key, value, words] : cases) {
    server_.publish("kata1-a", "x", 0, {{key, value}});
    EXPECT_THAT([&] { find("kata1-a"); },
                testing::AllOf(failure_with(words), testing::Not(failure_with("\x1b"))))
        << key << value;
  }
  EXPECT_THAT([&] { best(); }, failure_with("size"));
}

TEST_F(Catalogue, SaysHowTheServerFails) {
  const auto text = [](const std::string& body) -> NetServer::Handler {
    return [body](const Exchange& exchange) { exchange.reply(200, body); };
  };
  const auto status = [](int code) -> NetServer::Handler {
    return [code](const Exchange& exchange) { exchange.reply(code, code == 403 ? "" : "sorry"); };
  };
  const std::vector<std::pair<NetServer::Handler, const char*>> cases{
      {text("<html>Log in to the hotel's network</html>"), "no list of nets"},
      {text(R"({"results": []})"), "no list of nets"},
      {text(std::string(100'000, '[')), "no list of nets"},
      {text(R"([1, null, "a", [], {}])"), "offers no net"},
      {text(std::string(17 << 20, ' ')), "too long"},
      {status(404), "no list of nets"},
      {status(403), "status 403"},
      {status(302), "status 302"},
      {status(429), "too many requests"},
      {status(503), "status 503"},
      {[](const Exchange& exchange) { exchange.send_range("[] ", 0, 2); }, "broke off"},
      {[](const Exchange& /*exchange*/) {}, "broke off"}};
  for (const auto& [handler, words] : cases) {
    server_.serve(NetServer::kRatings, handler);
    EXPECT_THAT([&] { best(); }, failure_with(words));
  }
}

TEST_F(Catalogue, DoesNotSettleForAWeakerNetWhenTheServerFalters) {
  publish_a_run();
  server_.serve_once(NetServer::page_of("kata1-tf2-b10c384-s9M"),
                     [](const Exchange& exchange) { exchange.reply(503, ""); });
  EXPECT_THAT([&] { best(); }, failure_with("status 503"));
}

TEST_F(Catalogue, GoesThroughTheProxyThatTheEnvironmentNames) {
  NetServer proxy;
  proxy.serve_text(server_.url() + NetServer::kRatings, "[]");
  home_.set("no_proxy", "none");
  home_.set("http_proxy", proxy.url());
  const Catalog catalog(server_.url());
  EXPECT_EQ(proxy.requests_for(server_.url() + NetServer::kRatings).size(), 1U);
  EXPECT_THAT(server_.requests_for(NetServer::kRatings), testing::IsEmpty());
}

TEST(Preference, IsForTheStrongestThatIsFastEnoughAndThenForSpeed) {
  const std::vector<PublishedNet> nets{{.name = "huge", .bytes = 370'000'000},
                                       {.name = "tf", .bytes = 37'000'000, .is_transformer = true},
                                       {.name = "middle", .bytes = 37'000'000},
                                       {.name = "small", .bytes = 4'800'000, .is_text = true}};
  const auto order = [&](double rate, bool is_gpu) {
    return names_of(in_order_of_preference(nets, {rate, rate / 2, is_gpu}));
  };
  EXPECT_DOUBLE_EQ((MachineSpeed{6e8, 3e8}.visits_a_second(nets[1])), 30);
  EXPECT_DOUBLE_EQ((MachineSpeed{6e8, 3e8}.visits_a_second(nets[3])), 600);
  EXPECT_THAT(order(1e6, false), ElementsAre("small", "middle", "tf", "huge"));
  EXPECT_THAT(order(6e8, false), ElementsAre("middle", "small", "tf", "huge"));
  EXPECT_THAT(order(8e9, false), ElementsAre("huge", "tf", "middle", "small"));
  EXPECT_THAT(order(8e9, true), ElementsAre("tf", "middle", "small", "huge"));
}

}  // namespace
}  // namespace kiai::download
