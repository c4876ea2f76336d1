// Workers that misbehave, against a real gateway, NATS server, validator and coordinator.
#include <gmock/gmock.h>

#include "data/compression.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/worker/worker.h"
#include "support/guards.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_F(Guards, AForgedUploadQuarantinesItsSender) {
  Member victim = join("victim");
  const std::vector<std::pair<const char*, std::function<void(hosting::Upload&)>>> forgeries{
      {"illegal move",
       [](hosting::Upload& upload) {
         upload.games[1].turns[0].move = upload.games[1].turns[1].move = 0;
       }},
      {"wrong result",
       [](hosting::Upload& upload) {
         upload.games[1].black_lead = -upload.games[1].black_lead - 1;
       }},
      {"another worker's name", [&](hosting::Upload& upload) { upload = played(victim, 1); }},
      {"job is another worker's",
       [&](hosting::Upload& upload) { upload.label.job = victim.job.id; }}};
  int number = 0;
  for (const auto& [cause, forge] : forgeries) {
    Member cheat = join(std::to_string(++number));
    hosting::Upload upload = played(cheat, 2);
    forge(upload);
    // A call that was already under way may still bring back the refusal's receipt.
    EXPECT_THAT(deliver(cheat, upload), HasSubstr(cause));
    EXPECT_THAT([&] { cheat.client.call({.build = "test"}); },
                ThrowsMessage<Error>(HasSubstr("quarantined")));
  }
  EXPECT_EQ(status().games, 0);
  victim.seeds_used = 0;
  EXPECT_EQ(deliver(victim, played(victim, 1)), "accepted: ");
}

TEST_F(Guards, AWorkerOfTheFirstReleaseIsToldToUpgradeOnceTheNetIsExtended) {
  Member ann = join("ann");
  const auto call_as_then = [&] {
    const char* call = R"({"token_hash":"","build":"0.1.0","job":0,"rating_games":0,"pending":[]})";
    return http::call_server(host().address(),
                             {.path = "api/work/call?protocol=1",
                              .headers = {{"Authorization", "Bearer " + ann.invite.token}},
                              .body = hosting::Envelope{call, ""}.wrapped()});
  };
  EXPECT_EQ(call_as_then().status, 200);
  host().publish(HostedNet::extended(1).file);
  const http::HttpAnswer answer = call_as_then();
  EXPECT_EQ(answer.status, 403);
  EXPECT_THAT(answer.body, HasSubstr("install the newest release"));
  // After the upgrade, the games that it had left still count.
  EXPECT_EQ(deliver(ann, played(ann, 2)), "accepted: ");
  EXPECT_EQ(status().quarantined_workers, 0);
}

TEST_F(Guards, AWorkerPlaysOnWhenTheNetBecomesExtendedAndThenTheRulesChange) {
  const HostedNet extended = HostedNet::extended(1);
  rules.audit_every = 5;
  const ScratchDirectory scratch;
  hosting::Worker worker(hosting::HostClient(host().invite("ann", /*is_trusted=*/true)),
                         *net.backend, {.duty = 0.2, .spool_bytes = 1 << 20},
                         scratch.path() / "ann", "test");
  const data::RunIndex index(host().run(), /*create=*/false);
  int changes = 0;
  const Stopwatch clock;
  worker.run([&](const hosting::WorkTotals& /*totals*/) {
    const std::vector<data::ChunkEntry> newest = index.newest_chunks(1);
    if (newest.empty()) return clock.seconds() < 120;
    const data::GameRecord game =
        data::decode_chunk(content_of(host().run() / newest[0].file())).games.back();
    if (changes == 0) {
      host().publish(extended.file);
      ++changes;
    } else if (changes == 1 && game.nets.front().net == sha256(extended.file)) {
      host().ledger().set_plan(japanese_plan());
      ++changes;
    } else if (changes == 2 && game.rules.scoring == go::Scoring::kTerritory) {
      ++changes;
    }
    return changes < 3 && clock.seconds() < 120;
  });
  EXPECT_EQ(changes, 3);
  std::map<std::string, std::int64_t> counters = status().counters;
  EXPECT_GT(counters["audits"], 0);
  for (const char* trouble : {"failed_audits", "uploads_refused", "uploads_duplicate"})
    EXPECT_EQ(counters[trouble], 0) << trouble;
}

TEST_F(Guards, OnlyAnOpenRunTakesStrangers) {
  const hosting::HostClient stranger({host().address(), hosting::fresh_secret()}, {}, "eve");
  EXPECT_THAT([&] { stranger.call({.build = "test"}); },
              ThrowsMessage<Error>(HasSubstr("only invited")));
  EXPECT_EQ(status().workers, 0);
}

TEST_F(Guards, FiftyNamesFromOneCheatNeitherPassTheShareNorMoveAGate) {
  rules.is_open = true;
  plan.window_rows = 1000;
  plan.gate = {rating::GateParams::Rule::kShare, 12};
  std::vector<Member> cheats;
  for (int i = 0; i < 50; ++i) {
    const hosting::Invite invite{host().address(), hosting::fresh_secret()};
    const std::string name = std::to_string(i);
    // One subscriber has all of these addresses, so the cheat needs others too.
    const bool may_join = i < hosting::WorkerRegistry::kNamesOfAddress;
    EXPECT_EQ(apply(invite, name, "2001:db8:0:" + name + "::1"), may_join ? 200 : 429);
    ASSERT_EQ(apply(invite, name, "192.0.2." + name), 200);
    Member& cheat = cheats.emplace_back(member_with(invite, name));
    cheat.client.upload(hosting::pack_upload(played(cheat, 1)));
  }
  wait_until([&] {
    return host().ledger().integer("SELECT count(*) FROM used_seeds") == 50 && status().rows > 0;
  });
  EXPECT_LE(status().rows, rules.newcomer_share * plan.window_rows);
  EXPECT_GT(status().counters["uploads_deferred"], 25);

  host().publish(other.file);
  wait_until([&] { return !status().matches.empty(); });
  const hosting::Call asking{.build = "test", .job = -1, .rating_games = 2};
  for (const Member& cheat : cheats) {
    hosting::WorkerRegistry(host().ledger()).trust(cheat.label.worker);
    EXPECT_EQ(cheat.client.call(asking).rating.id, 0);
  }
  EXPECT_NE(join("invited").client.call(asking).rating.id, 0);
}

TEST_F(Guards, UnknownTokensFromOneAddressKeepNobodyElseOut) {
  std::set<int> statuses;
  http::HttpClient flooder(host().address());
  for (int i = 0; i < 200; ++i) {
    statuses.insert(flooder
                        .call({.path = "api/work/call?protocol=1",
                               .headers = {{"Authorization", "Bearer " + std::to_string(i)},
                                           {"X-Forwarded-For", "192.0.2.1"}},
                               .body = "?"})
                        .status);
  }
  EXPECT_THAT(statuses, testing::ElementsAre(401, 429));
  expect_honest_work_to_go_on();
}

TEST_F(Guards, ARepeatedUploadCountsOnce) {
  Member member = join("ann");
  hosting::Upload upload = played(member, 2);
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(deliver(member, upload), "accepted: ");
  upload.games.pop_back();
  EXPECT_EQ(deliver(member, upload), "duplicate: ");
  EXPECT_EQ(status().games, 2);
}

TEST_F(Guards, AnOversizedOrOverCompressedUploadIsRefused) {
  const Member member = join("ann");
  EXPECT_THROW(member.client.upload(std::string(hosting::kMaxPackedUploadBytes + 1, 'x')), Error);
  EXPECT_THAT(deliver(member, data::compress(std::string(100 << 20, 'x'))),
              HasSubstr("refused: it does not start with a zstd header of a plausible size"));
  EXPECT_THAT(deliver(member, std::string(hosting::kMaxPackedUploadBytes, 'x')),
              HasSubstr("refused"));
  expect_honest_work_to_go_on();
}

TEST_F(Guards, ARevokedOrUnknownInviteAndAnOldWorkerAreTold) {
  Member member = join("ann");
  hosting::WorkerRegistry(host().ledger()).revoke("ann");
  EXPECT_THAT(deliver(member, played(member, 1)), HasSubstr("revoked"));
  EXPECT_THAT(
      [&] {
        hosting::HostClient({member.invite.server, hosting::fresh_secret()})
            .call({.build = "test"});
      },
      ThrowsMessage<Error>(HasSubstr("does not know")));
  const http::HttpAnswer old =
      http::call_server(member.invite.server, {.path = "api/work/call?protocol=0", .body = "?"});
  EXPECT_EQ(old.status, 426);
  EXPECT_THAT(old.body, HasSubstr("too old"));
  expect_honest_work_to_go_on();
  EXPECT_EQ(status().games, 2);
}

TEST_F(Guards, AWorkerThatFloodsIsSlowedAlone) {
  rules.worker_rate = 1;
  const Member member = join("ann");
  EXPECT_THAT(
      [&] {
        for (int i = 0; i < 1000; ++i) member.client.call({.build = "test", .job = -1});
      },
      ThrowsMessage<http::Unavailable>(HasSubstr("slow down")));
  EXPECT_NE(join("bob").job.id, 0);
}

TEST_F(Guards, ANewWorkerWithAFaultyDeviceIsNeverTrusted) {
  Member noisy = join("noisy", /*is_trusted=*/false);
  const HostedNet noise = HostedNet::random(1, /*weight_error=*/1);
  std::string outcome;
  for (int uploads = 0; uploads < 10 && !testing::Value(outcome, HasSubstr("quarantined"));
       ++uploads) {
    outcome = deliver(noisy, played(noisy, 2, &noise));
  }
  EXPECT_THAT(outcome, HasSubstr("may be faulty"));
  expect_honest_work_to_go_on();
}

TEST_F(Guards, FalseTargetsAreCaughtAtTheUsualAuditRate) {
  Member cheat = join("cheat");
  Random random(1);
  std::string outcome;
  while (cheat.seeds_used < 60 * rules.audit_every &&
         !testing::Value(outcome, HasSubstr("quarantined"))) {
    hosting::Upload upload = played(cheat, 2 * rules.audit_every);
    for (data::GameRecord& game : upload.games) falsify_targets(game, 1, random);
    outcome = deliver(cheat, upload);
  }
  EXPECT_THAT(outcome, HasSubstr("other results"));
  RecordProperty("games", cheat.seeds_used);
  expect_honest_work_to_go_on();
}

TEST_F(Guards, AWorkerThatThrowsMatchesIsQuarantinedAndItsGamesDoNotCount) {
  plan.gate = {rating::GateParams::Rule::kShare, 600};
  const Member thrower = join("thrower");
  host().publish(other.file);
  const auto take_job = [](const Member& member) {
    hosting::Job job;
    wait_until([&] {
      return (job = member.client.call({.build = "test", .job = -1, .rating_games = 2}).rating)
                 .id != 0;
    });
    return job;
  };
  // It lets a net of its own play for both, and so loses as it pleases.
  const HostedNet own_net = HostedNet::random(3);
  std::string outcome;
  for (int jobs = 0; jobs < 20 && !testing::Value(outcome, HasSubstr("quarantined")); ++jobs) {
    const hosting::Job job = take_job(thrower);
    outcome =
        deliver(thrower, {{"thrower", "test", job.id}, play_rating_job(job, own_net, own_net)});
  }
  EXPECT_THAT(outcome, HasSubstr("rating games"));

  const Member honest = join("honest");
  const hosting::Job job = take_job(honest);
  EXPECT_EQ(deliver(honest, {{"honest", "test", job.id}, play_rating_job(job, other, net)}),
            "accepted: ");
  EXPECT_EQ(status().matches[0].tally.games(), 2);
}

TEST_F(Guards, ANetResumesAndIsCheckedAndOnlyThePinnedCertificateIsTrusted) {
  const Member member = join("ann");
  const std::string& hash = net.model.name;
  const ScratchDirectory folder;
  const http::HttpAnswer tail = http::call_server(
      member.invite.server, {.path = "nets/" + hash, .headers = {{"Range", "bytes=100-"}}});
  EXPECT_EQ(tail.status, 206);
  EXPECT_EQ(tail.body, net.file.substr(100));

  write_file_atomically(folder.path() / (hash + ".part"), "not its start");
  EXPECT_THAT([&] { member.client.net(hash, folder.path()); },
              ThrowsMessage<http::Unavailable>(HasSubstr("wrong hash")));
  write_file_atomically(folder.path() / (hash + ".part"), net.file.substr(0, 100));
  EXPECT_EQ(member.client.net(hash, folder.path()), net.file);
  EXPECT_EQ(member.client.net(other.model.name, folder.path()), std::nullopt);

  const http::HttpServer mirror(
      {{"GET /nets/*", [](const http::WebRequest&) { return http::WebReply{"a forged net"}; }}},
      http::Audience::kPublic, {}, 0);
  EXPECT_EQ(hosting::HostClient(member.invite, http::ServerAddress::parse(mirror.endpoint().url()))
                .net(hash, folder.path() / "new"),
            net.file);

  for (const std::string& pin : {std::string(64, '0'), std::string()}) {
    EXPECT_THAT(
        [&] {
          http::call_server(http::ServerAddress::parse(member.invite.server.url(), pin),
                            {"health"});
        },
        ThrowsMessage<http::Unavailable>(HasSubstr("TLS")));
  }
}

}  // namespace
}  // namespace kiai::test
