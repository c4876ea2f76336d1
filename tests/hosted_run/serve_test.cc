// The commands of a hosted run, as a host and its volunteers use them.
#include <gmock/gmock.h>

#include <list>

#include "net/formats/net_file.h"
#include "support/hosted_run.h"

namespace kiai::test {
namespace {

class Serve : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_nats_server()) GTEST_SKIP() << "nats-server is missing";
  }
};

TEST_F(Serve, ThreeWorkersImproveANetFromZero) {
  HostedRun hosted({"--size", "5", "--blocks", "2", "--rating-games", "20"});
  std::list<Process> workers;
  for (const char* name : {"ann", "bob", "cy"})
    workers.emplace_back(hosted.worker(name, {"--share", "0.3"}));
  wait_until([&] {
    const std::optional<data::NetEntry> rated =
        data::RunIndex(hosted.path, /*create=*/false).newest_rated_net();
    return rated && rated->steps > 800;
  });

  std::int64_t played = 0;
  for (Process& worker : workers) worker.send(SIGINT);
  for (Process& worker : workers) {
    const nlohmann::json totals = worker.wait().json();
    EXPECT_GT(totals["played"], 0);
    played += totals["confirmed"].get<std::int64_t>();
  }
  EXPECT_GE(hosted.totals().games, played);
  EXPECT_THAT(hosted.get("metrics").body,
              testing::HasSubstr("\nkiai_active_workers 3\n# TYPE kiai_quarantined_workers "
                                 "gauge\nkiai_quarantined_workers 0\n"));
  EXPECT_EQ(nlohmann::json::parse(hosted.get("api/run").body)["host"]["contributors"].size(), 3);
  EXPECT_EQ(hosted.get("api/review/progress").status, 404);
  const Exit host = stop(*hosted.host);
  EXPECT_EQ(host.status, 0) << host.err;

  const std::string first = status_of(hosted.path)["stored_nets"][0]["path"];
  const nlohmann::json match = run({"match", hosted.path / "latest.safetensors", first, "--size",
                                    "5", "--games", "40", "--visits", "8", "--json"})
                                   .json();
  EXPECT_GT(match["elo_low"], 0) << match;
}

TEST_F(Serve, ARunUnderJapaneseAndOtherRulesIsTrainedAndAudited) {
  HostedRun hosted({"--rules", "japanese", "--other-rules-share", "0.5", "--lease-seconds", "1"});
  Process ann(hosted.worker("ann", {"--share", "0.3"}));
  hosted.wait_for_progress(50);
  EXPECT_EQ(stop(ann).status, 0);
  const nlohmann::json counters = nlohmann::json::parse(hosted.get("api/status").body)["counters"];
  EXPECT_GT(counters.value("audits", 0), 0);
  EXPECT_EQ(counters.value("failed_audits", 0) + counters.value("uploads_refused", 0), 0);
  EXPECT_THAT(hosted.get("api/run/sgf?number=0").body, testing::HasSubstr("RU[Japanese]"));
  EXPECT_EQ(stop(*hosted.host).status, 0);
}

TEST_F(Serve, PurgeRollbackArchiveAndRevokeWorkOnALiveRun) {
  HostedRun hosted;
  const Words command = hosted.worker("ann", {"--share", "0.2"});
  Process ann(command);
  Process bad(hosted.worker("<b>bad</b>", {"--share", "0.2"}));
  wait_until([&] {
    return status_of(hosted.path)["host"]["contributors"][1]["games"] > 0 &&
           hosted.totals().nets > 2;
  });
  const Path archive = hosted.scratch.path() / "archive";
  EXPECT_EQ(run({"archive", hosted.path, archive}).status, 0);
  EXPECT_THAT(content_of(archive / "index.html"), testing::HasSubstr("&lt;b&gt;bad"));

  EXPECT_EQ(run({"purge", hosted.path, "--worker", "<b>bad</b>"}).status, 0);
  EXPECT_THAT(bad.wait().err, testing::HasSubstr("quarantined"));
  wait_until([&] { return hosted.host->errors().find("Resuming at") != std::string::npos; });

  EXPECT_EQ(run({"rollback", hosted.path, "0"}).status, 0);
  const data::RunIndex index(hosted.path, /*create=*/false);
  wait_until([&] { return index.mark(data::RunIndex::Mark::kUngatedNet) > 0; });
  const auto graph_of = [&](std::int64_t number) {
    return net::read_net(hosted.path / index.net(number)->file()).graph.ops();
  };
  EXPECT_EQ(graph_of(index.mark(data::RunIndex::Mark::kUngatedNet)), graph_of(0));
  hosted.wait_for_progress(10);

  EXPECT_EQ(run({"invite", hosted.path, "ann", "--revoke"}).status, 0);
  EXPECT_THAT(ann.wait().err, testing::HasSubstr("revoked"));
  const Exit host = stop(*hosted.host);
  const auto kept = std::ssize(hosted.seeds());
  EXPECT_EQ(status_of(hosted.path)["host"]["contributors"][0]["games"], kept);
  EXPECT_THAT(run({"archive", hosted.path, archive}).out,
              testing::HasSubstr(" " + std::to_string(kept) + " games"));
  EXPECT_EQ(run({"archive", hosted.path, hosted.path}).status, 2);

  // No secret is in a log, or in a file that others can reach.
  const std::string token = command[2].substr(command[2].find('#') + 1);
  EXPECT_THAT(host.err + host.out, testing::Not(testing::AnyOf(testing::HasSubstr(token),
                                                               testing::HasSubstr("nats://"))));
  for (const auto& file : std::filesystem::recursive_directory_iterator(hosted.scratch.path())) {
    if (!file.is_regular_file()) continue;
    EXPECT_EQ(content_of(file).find(token), std::string::npos) << file;
  }
  EXPECT_EQ(std::filesystem::status(hosted.path / "host").permissions(),
            std::filesystem::perms::owner_all);
  EXPECT_EQ(run({"train", hosted.path, "--no-ui", "--minutes", "0.01"}).status, 0);
}

TEST_F(Serve, AStrangerJoinsAloneRestartsUnderItsNameAndIsCredited) {
  HostedRun hosted({"--open", "--lease-seconds", "1", "--contact", "host@example.org"});
  const Words command = hosted.stranger("<b>Zoë</b>", {"--share", "0.3"});
  Process first(command);
  wait_until([&] { return hosted.totals().steps > 0; });
  const std::int64_t before = stop(first).json()["all_time"];
  EXPECT_GT(before, 0);

  const Path secret =
      *std::filesystem::directory_iterator(hosted.scratch.path() / "workers/joined");
  EXPECT_EQ(std::filesystem::status(secret).permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  const Exit impostor = Process(command + Words{"--dir", hosted.scratch.path() / "other"}).wait();
  EXPECT_THAT(impostor.err, testing::HasSubstr("someone has that name"));

  Process second(command);
  const auto shown = [&] {
    return nlohmann::json::parse(
        hosted.get("api/run/contributor?name=%3Cb%3EZo%C3%AB%3C/b%3E").body);
  };
  wait_until([&] { return shown()["standing"] == "good" && shown()["games"] > before; });
  EXPECT_GT(stop(second).json()["all_time"], before);
  const nlohmann::json status = nlohmann::json::parse(hosted.get("api/status").body);
  EXPECT_EQ(status["workers"], 1);
  EXPECT_EQ(status["contact"], "host@example.org");
  EXPECT_EQ(status["join"], command[2]);
  const Exit host = stop(*hosted.host);
  EXPECT_EQ(host.out, command[2] + "\n");
  EXPECT_THAT(host.err, testing::HasSubstr("Stopped after"));
}

TEST_F(Serve, ARunGoesOnFromItsBackupAndItsWorkersPlayOn) {
  HostedRun hosted({"--open", "--lease-seconds", "1"});
  Process ann(hosted.worker("ann", {"--share", "0.2"}));
  hosted.wait_for_progress(50);
  const Path backup = hosted.scratch.path() / "backup";
  const Exit made = run({"backup", hosted.path, backup});
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_EQ(run({"backup", hosted.path, backup}).status, 2);

  // The backup knows neither this worker, nor the nets and the jobs from now on.
  Process eve(hosted.stranger("eve", {"--share", "0.2"}));
  const auto games_of = [&](const std::string& name) {
    const nlohmann::json worker =
        nlohmann::json::parse(hosted.get("api/run/contributor?name=" + name).body);
    return worker.is_null() ? 0 : worker["games"].get<int>();
  };
  wait_until([&] { return games_of("eve") > 0; });
  hosted.wait_for_progress(50);
  stop(*hosted.host);
  std::filesystem::remove_all(hosted.path);
  std::filesystem::rename(backup, hosted.path);
  const std::int64_t kept = hosted.totals().games;
  EXPECT_GE(kept, 50);

  hosted.start();
  wait_until([&] { return games_of("eve") > 0 && games_of("ann") > kept + 50; });
  hosted.wait_for_progress(50);
  EXPECT_EQ(status_of(hosted.path)["host"]["quarantined_workers"], 0);
  for (Process* worker : {&ann, &eve}) EXPECT_EQ(stop(*worker).status, 0);
}

TEST_F(Serve, GamesLeftUnderAnOldInviteAreSentUnderTheNewOne) {
  HostedRun hosted({"--validators", "0", "--lease-seconds", "1"});
  Process first(hosted.worker("ann", {"--share", "0.05"}));
  wait_until([&] {
    return hosted.get("metrics").body.find("kiai_gateway_upload_bytes_total 0") ==
           std::string::npos;
  });
  const nlohmann::json left = stop(first).json();
  std::vector<Path> uploads;
  for (const Path& file :
       std::filesystem::recursive_directory_iterator(hosted.scratch.path() / "workers")) {
    if (file.extension() == ".upload") uploads.push_back(file);
  }
  ASSERT_FALSE(uploads.empty());

  // A validator that is started by hand, as on another machine.
  const std::string config = content_of(hosted.path / "host/nats.conf");
  const std::string url = "nats://kiai:" + config.substr(config.find('"') + 1, 32) + "@" +
                          std::string(split_words(config)[1]);
  const Process validator(
      kiai({"serve", "--role", "validator", "--lease-seconds", "1", "--nats", url}));
  Process second(hosted.worker("ann", {"--share", "0.05"}));
  wait_until([&] {
    return std::ranges::none_of(uploads,
                                [](const Path& file) { return std::filesystem::exists(file); });
  });
  wait_until([&] { return hosted.totals().games > left["played"]; });
  EXPECT_EQ(stop(second).status, 0);
}

TEST_F(Serve, AWorkerTrustsTheHostsOwnCertificateOnlyIfItsSystemDoes) {
  const ScratchDirectory scratch;
  const Path path = scratch.path() / "run";
  const Path certificate = scratch.path() / "certificate.pem";
  const Path key = scratch.path() / "key.pem";
  const Exit made = Process(Words{"env", "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
                                  "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                                  "-keyout", key, "-out", certificate})
                        .wait();
  if (made.status == 127) GTEST_SKIP() << "openssl is missing";
  Words serve = kiai(tiny_run(path) + Words{"--port", "0", "--tls-cert", certificate, "--tls-key",
                                            key, "--resign-below", "0.3"});
  serve[1] = "serve";
  Process host(serve);
  wait_until([&] { return host.errors().find("Started the gateway") != std::string::npos; });
  const Words worker =
      kiai({"contribute", std::string(trim(run({"invite", path, "ann"}).out)), "--dir",
            scratch.path() / "worker", "--minutes", "0.1", "--threads", "1", "--json"});
  EXPECT_THAT(Process(worker).wait().err, testing::HasSubstr("certificate"));
  const Exit trusting =
      Process(Words{"env", "SSL_CERT_FILE=" + certificate.string()} + worker).wait();
  EXPECT_GT(trusting.json()["confirmed"], 0) << trusting.err;
  EXPECT_THAT(trusting.err, testing::HasSubstr("resigned wrongly"));
  stop(host);
}

TEST_F(Serve, AnInviteToARunThatWasNeverServedComesWithAWarning) {
  const ScratchDirectory scratch;
  ASSERT_EQ(run(tiny_run(scratch.path()) + Words{"--steps", "1"}).status, 0);
  const Exit invite = run({"invite", scratch.path(), "ann"});
  EXPECT_THAT(invite.out, testing::StartsWith("http://127.0.0.1:8362/#"));
  EXPECT_THAT(invite.err, testing::HasSubstr("not been served"));
}

TEST_F(Serve, AWrongCallCreatesNothing) {
  const ScratchDirectory scratch;
  const Path path = scratch.path() / "run";
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"serve", path, "--listen", "0.0.0.0"}, "--self-signed"},
           {{"serve", path, "--listen", "0.0.0.0", "--self-signed"}, "--url"},
           {{"serve", path, "--book", scratch.path()}, "--book self"},
           {{"serve", path, "--role", "validator"}, "--nats"},
           {{"serve", path, "--self-signed", "--url", "http://127.0.0.1:1"}, "https"},
           {{"serve"}, "directory"},
           {{"contribute", path}, "neither a file nor an invite"},
           {{"backup", scratch.path(), path}, "holds no run"},
           {{"contribute", "https://127.0.0.1/"}, "--name"},
           {{"contribute", "https://127.0.0.1/#abc"}, "no whole invite"},
           {{"contribute", "http://host.invalid/#" + std::string(32, 'a')}, "--no-tls"}}) {
    const Exit exit = run(words);
    EXPECT_EQ(exit.status, 2) << exit.err;
    EXPECT_THAT(exit.err, testing::HasSubstr(cause));
  }
  EXPECT_THAT(run({"invite", scratch.path(), "ann"}).err, testing::HasSubstr("holds no run"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace kiai::test
