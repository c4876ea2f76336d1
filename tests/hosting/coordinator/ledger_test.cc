#include <gmock/gmock.h>

#include <numeric>

#include "base/io/scratch_directory.h"
#include "hosting/backup.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/purge.h"
#include "hosting/coordinator/query_handler.h"
#include "hosting/coordinator/upload_acceptor.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/host_status.h"
#include "hosting/protocol/invite.h"
#include "net/model/named_nets.h"
#include "support/games.h"
#include "support/hosted_games.h"

namespace kiai::test {
namespace {

using namespace hosting;

class Books : public testing::Test {
 protected:
  Books() {
    for (const char* name : {"ann", "bob", "cy", "dee"}) {
      registry.invite(name);
      registry.trust(name);
    }
    publish();
  }

  void publish() {
    const data::RunTotals totals = directory.totals();
    net = "net " + std::to_string(totals.nets);
    directory.commit_checkpoint(
        "", net, {totals.nets, 1000 * totals.nets, 0, 0, static_cast<double>(totals.nets)});
    advance();
  }

  void advance() const { matches.advance(index, plan, rules); }

  // Games of three rows with the newest net. The seeds count from the worker's job's.
  CheckedUpload upload(const std::string& worker, const std::vector<int>& seeds,
                       const std::string& build = "1") {
    Job& job = jobs[worker];
    if (job.id == 0) job = JobStore(ledger).issue_selfplay(worker, plan.terms);
    Upload made{{worker, build, job.id}};
    for (const int seed : seeds) {
      data::GameRecord& game = made.games.emplace_back(random_game({4, 4}, 3, random));
      game.seed = job.seed + seed;
      game.nets = {{0, sha256(net)}};
    }
    return {{upload_id(pack_upload(made)), worker}, made};
  }

  // Its outcome, or "none".
  std::string send(CheckedUpload checked) {
    directory.commit_games(acceptor.admit({&checked, 1}, directory.totals().games, plan), "");
    return outcome_for(checked);
  }

  std::string outcome_for(const CheckedUpload& checked) const {
    return acceptor.receipt(checked.report.worker, checked.report.upload, directory.totals().games)
        .value_or(Receipt{.outcome = "none"})
        .outcome;
  }

  // The worker takes all that it can get of the open match, and the new net wins or loses it all.
  std::int64_t play_match(const std::string& worker, bool wins) const {
    std::int64_t games = 0;
    for (Job job;
         (job = matches.issue(WorkerRegistry(ledger).identity_of(worker), 4, plan, rules.lease))
             .id != 0;
         games += job.games) {
      const auto count = static_cast<int>(job.games);
      EXPECT_TRUE(matches.record(job.id, "1", {wins ? count : 0, wins ? 0 : count}));
      EXPECT_FALSE(matches.record(job.id, "1", {count}));
    }
    advance();
    return games;
  }

  std::int64_t stored_rows() const {
    std::int64_t rows = 0;
    for (const data::ChunkEntry& entry : directory.chunks())
      rows += directory.read_chunk(entry).row_count();
    return rows;
  }

  ScratchDirectory scratch;
  data::RunDirectory directory{scratch.path()};
  data::RunIndex index{scratch.path(), /*create=*/true};
  Ledger ledger{scratch.path(), /*create=*/true};
  HostSettings rules;
  Plan plan = hosted_plan();
  WorkerRegistry registry{ledger};
  MatchScheduler matches{ledger};
  UploadAcceptor acceptor{ledger, rules};
  std::map<std::string, Job> jobs;
  std::string net;
  Random random{1};
};

TEST_F(Books, EachSeedEntersOnce) {
  const CheckedUpload first = upload("ann", {0, 1, 1});
  EXPECT_EQ(send(first), "accepted");
  EXPECT_EQ(send(first), "accepted");
  EXPECT_EQ(send(upload("ann", {1})), "duplicate");
  EXPECT_EQ(send(upload("ann", {1, 2})), "accepted");
  EXPECT_EQ(send(upload("bob", {0})), "accepted");
  EXPECT_EQ(directory.totals().games, 4);
}

TEST_F(Books, ACrashBeforeTheChunkGivesNoReceiptAndTheGamesComeAgain) {
  send(upload("ann", {0}));
  const std::vector<CheckedUpload> lost{upload("ann", {1, 2}), upload("ann", {2})};
  std::vector<CheckedUpload> copies = lost;
  acceptor.admit(copies, directory.totals().games, plan);
  for (const CheckedUpload& each : lost) EXPECT_EQ(outcome_for(each), "none");

  acceptor.recover(directory.totals().games);
  EXPECT_EQ(send(upload("bob", {0})), "accepted");
  EXPECT_EQ(send(lost[1]), "accepted");
  EXPECT_EQ(send(lost[0]), "accepted");
  EXPECT_EQ(directory.totals().games, 4);
  EXPECT_EQ(host_status(ledger, index).contributors[0].games, 3);
}

TEST_F(Books, AnOldNetIsStaleAndSoIsAnUnknownOne) {
  const std::array old{upload("ann", {0}), upload("ann", {1})};
  publish();
  EXPECT_EQ(send(old[0]), "accepted");
  rules.stale_minutes = 0;
  EXPECT_EQ(send(old[1]), "stale");
  EXPECT_EQ(send(upload("ann", {2})), "accepted");
  net = "its own";
  EXPECT_EQ(send(upload("ann", {3})), "stale");
  EXPECT_EQ(registry.identity_of("ann").refusal, "");
}

TEST_F(Books, ANewWorkerFillsOnlyItsShareUntilItHasPassedAudits) {
  plan.window_rows = 70;
  registry.invite("eve");
  EXPECT_EQ(send(upload("eve", {0, 1})), "accepted");
  CheckedUpload more = upload("eve", {2});
  more.report.audits.assign(WorkerRegistry::kAuditsToTrust / 2, true);
  // The same games earn trust only once.
  for (int repeat = 0; repeat < 3; ++repeat) EXPECT_EQ(send(more), "none");
  CheckedUpload later = upload("eve", {3});
  later.report.audits = more.report.audits;
  EXPECT_EQ(send(later), "accepted");
  EXPECT_EQ(send(more), "accepted");
}

TEST_F(Books, AHeldUploadIsAuditedOnceButOtherGamesUnderItsSeedsAgain) {
  plan.window_rows = 1;
  registry.invite("eve");
  CheckedUpload held = upload("eve", {0});
  held.report.audits = {false};
  for (int repeat = 0; repeat < 20; ++repeat) EXPECT_EQ(send(held), "none");
  EXPECT_EQ(ledger.counters()["failed_audits"], 1);

  CheckedUpload swapped = upload("eve", {0});
  swapped.report.audits.assign(8, false);
  EXPECT_EQ(send(swapped), "refused");
}

TEST_F(Books, ABackupIsRefusedWhileAPurgeRewritesChunks) {
  const ScratchDirectory backups;
  send(upload("ann", {0}));
  order_purge_of_worker(ledger, "ann");
  EXPECT_THROW(back_up_run(scratch.path(), backups.path() / "copy"), Error);
  EXPECT_FALSE(std::filesystem::exists(backups.path() / "copy"));
  carry_out_purge(ledger, directory);
  back_up_run(scratch.path(), backups.path() / "copy");
  EXPECT_EQ(data::RunDirectory(backups.path() / "copy").totals().games, 1);
}

TEST_F(Books, StrangersJoinOnceUnderAFreeNameAndAtALimitedRate) {
  EXPECT_EQ(registry.enrol({"eve", "hash", "home"}).refusal, "");
  EXPECT_EQ(registry.enrol({"eve", "hash", "elsewhere"}).refusal, "");
  EXPECT_TRUE(registry.holder_of("hash").is_stranger);
  for (const char* name : {"eve", "Ann", "", "a\nb"}) {
    const Admission admission = registry.enrol({name, "another", "home"});
    EXPECT_TRUE(!admission.refusal.empty() && !admission.may_retry) << name;
  }

  const auto joined = [&](int tries, const std::function<std::string(int)>& address) {
    int count = 0;
    ledger.transaction([&] {
      for (int i = 0; i < tries; ++i) {
        const std::string name = std::to_string(random.next());
        count += static_cast<int>(registry.enrol({name, name, address(i)}).refusal.empty());
      }
    });
    return count;
  };
  EXPECT_EQ(joined(50, [](int /*i*/) { return "home"; }), WorkerRegistry::kNamesOfAddress - 1);
  EXPECT_EQ(joined(700, [](int i) { return std::to_string(i); }),
            WorkerRegistry::kNamesAnHour - WorkerRegistry::kNamesOfAddress);
  EXPECT_EQ(host_status(ledger, index).contributors.size(), 4);

  registry.invite("eve");
  EXPECT_FALSE(registry.identity_of("eve").is_stranger);
}

TEST_F(Books, NewStrangersShareOnePartOfTheWindowUntilTheyHaveEarnedMore) {
  plan.window_rows = 90;
  const auto accepted_of_twenty = [&](int seed) {
    int count = 0;
    for (int i = 0; i < 20; ++i) {
      const std::string name = std::to_string(i);
      registry.enrol({name, name, name});
      count += static_cast<int>(send(upload(name, {seed})) == "accepted");
    }
    return count;
  };
  EXPECT_EQ(accepted_of_twenty(0), 3);
  EXPECT_EQ(accepted_of_twenty(1), 0);
  std::vector<int> window(30);
  std::iota(window.begin(), window.end(), 0);
  send(upload("ann", window));
  EXPECT_EQ(accepted_of_twenty(2), 3);

  for (const int seed : {3, 4}) {
    CheckedUpload audited = upload("19", {seed});
    audited.report.audits.assign(WorkerRegistry::kAuditsToTrustStranger / 2, true);
    EXPECT_EQ(send(audited), seed == 3 ? "none" : "accepted");
  }
}

TEST_F(Books, StrangersPlayAtMostHalfOfAMatch) {
  plan.rating_games = 20;
  publish();
  std::int64_t games = 0;
  for (const char* name : {"eve", "fay", "gus"}) {
    registry.enrol({name, name, name});
    games += play_match(name, /*wins=*/true);
  }
  EXPECT_EQ(matches.newest(1)[0].state, "open");
  EXPECT_GT(games, 0);
  EXPECT_GE(play_match("ann", /*wins=*/false), games);
  EXPECT_EQ(matches.newest(1)[0].state, "rated");
}

TEST_F(Books, NoJobsIdIsGivenOutAgainAfterARestore) {
  const JobStore store(ledger);
  ledger.run("BEGIN");
  std::int64_t lost = 0;
  for (int i = 0; i < 100; ++i) lost = store.issue_selfplay("ann", plan.terms).id;
  ledger.run("ROLLBACK");
  ledger.run("UPDATE notes SET text = text - 60 WHERE name = 'first_second'");
  store.skip_lost_ids();
  const std::int64_t next = store.issue_selfplay("bob", plan.terms).id;
  EXPECT_GT(next, lost);

  // Nor if the clock is set back.
  ledger.run("UPDATE notes SET text = text + 3600 WHERE name = 'first_second'");
  store.skip_lost_ids();
  EXPECT_EQ(store.issue_selfplay("bob", plan.terms).id, next + 1);
}

TEST_F(Books, FailedAuditsQuarantineUntilAPardon) {
  CheckedUpload bad = upload("ann", {0});
  bad.report.audits.assign(12, false);
  EXPECT_EQ(send(bad), "refused");
  EXPECT_EQ(send(upload("ann", {1})), "refused");
  EXPECT_THAT(host_status(ledger, index).notices[0], testing::StartsWith("ann is quarantined"));
  registry.pardon("ann");
  EXPECT_EQ(send(upload("ann", {2})), "accepted");
}

TEST_F(Books, GamesThatDoNotEnterEarnNoTrust) {
  registry.invite("eve");
  send(upload("eve", {0}));
  CheckedUpload empty = upload("eve", {1});
  empty.upload.games[0].turns.clear();
  for (CheckedUpload checked : {upload("eve", {0}), upload("eve", {2, 2}), empty}) {
    checked.report.audits.assign(WorkerRegistry::kAuditsToTrust, true);
    send(checked);
    EXPECT_TRUE(registry.identity_of("eve").is_new);
  }
  EXPECT_EQ(directory.totals().games, 2);
}

TEST_F(Books, AForgottenJobsGamesDoNotEnterAgain) {
  send(upload("ann", {0}));
  ledger.run("UPDATE jobs SET issued = 0");
  JobStore(ledger).prune();
  EXPECT_EQ(send(upload("ann", {0})), "refused");
}

TEST_F(Books, AMatchIsAbandonedOnlyOnceNobodyPlaysIt) {
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  publish();
  ledger.run("UPDATE matches SET opened = 0");
  play_match("ann", /*wins=*/true);
  EXPECT_EQ(matches.newest(1)[0].state, "open");
  ledger.run("UPDATE jobs SET issued = 0");
  advance();
  EXPECT_EQ(matches.newest(1)[0].state, "abandoned");
}

TEST_F(Books, ANewInviteEndsTheOldOneAndNamesAreOneLine) {
  const std::string old = registry.invite("ann");
  const std::string fresh = registry.invite("ann");
  EXPECT_EQ(registry.holder_of(hash_of_token(old)).name, "");
  EXPECT_EQ(registry.holder_of(hash_of_token(fresh)).name, "ann");
  registry.invite("<b>'; -- é");
  for (const std::string& name :
       std::vector<std::string>{"", " a", "a\nb", "\x1b[2J", "\xff", std::string(81, 'a')}) {
    EXPECT_THROW(registry.invite(name), UsageError);
  }
}

TEST_F(Books, APurgeTakesOutGamesAndRatings) {
  std::vector<CheckedUpload> together{upload("ann", {0, 1}), upload("bob", {0}, "2"),
                                      upload("cy", {0})};
  directory.commit_games(acceptor.admit(together, 0, plan), "");
  publish();
  play_match("ann", /*wins=*/true);
  ASSERT_GT(index.net(1)->rating->elo, 100);

  EXPECT_EQ(order_purge_of_worker(ledger, "ann"), 2);
  for (int repeat = 0; repeat < 2; ++repeat) carry_out_purge(ledger, directory);
  EXPECT_FALSE(is_purge_ordered(ledger));
  EXPECT_EQ(stored_rows(), 6);
  EXPECT_EQ(index.net(1)->rating->elo, 0);
  EXPECT_GT(index.mark(data::RunIndex::Mark::kPurges), 0);

  EXPECT_EQ(order_purge_of_build(ledger, "2"), 1);
  carry_out_purge(ledger, directory);
  EXPECT_EQ(directory.read_chunk(directory.chunks()[0]).games[3].row_count(), stored_rows());
  EXPECT_EQ(send(upload("cy", {1}, "2")), "refused");
  EXPECT_EQ(send(upload("bob", {1})), "accepted");
  EXPECT_THROW(order_purge_of_worker(ledger, "nobody"), UsageError);
}

TEST_F(Books, AMatchThatAPurgeEmptiedIsPlayedAgain) {
  for (const char* worker : {"ann", "bob"}) {
    publish();
    while (play_match(worker, /*wins=*/true) > 0) advance();
  }
  ASSERT_EQ(rating::tallies_by_pair(index.matches()).size(), 3);
  order_purge_of_worker(ledger, "ann");
  carry_out_purge(ledger, directory);
  EXPECT_EQ(rating::tally_of(index.matches()[0]).games(), 0);
  advance();
  EXPECT_EQ(play_match("cy", /*wins=*/false), 4);
  EXPECT_EQ(rating::tallies_by_pair(index.matches()).at({1, 0}), (match::GameTally{.losses = 4}));
  EXPECT_LT(index.net(1)->rating->elo, 0);
}

TEST_F(Books, TheLastNetIsRatedEvenIfAGateWasOpen) {
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  publish();
  plan.is_over = true;
  advance();
  EXPECT_EQ(matches.newest(1)[0].state, "abandoned");
  EXPECT_FALSE(matches.is_idle(index, plan));
  advance();
  EXPECT_EQ(play_match("ann", /*wins=*/true), 2 * plan.rating_games);
  EXPECT_GT(index.net(1)->rating->elo, 100);
  // A sweep leaves the gap open, so the two play on, up to a limit.
  advance();
  while (play_match("ann", /*wins=*/true) > 0) advance();
  EXPECT_TRUE(matches.is_idle(index, plan));
  EXPECT_EQ(rating::tallies_by_pair(index.matches()).at({1, 0}).games(), 32 * plan.rating_games);
}

TEST_F(Books, WorkersCanFetchTheBuiltInNetThatTheyAreToPlay) {
  plan = hosted_plan({.size = {13, 13}});
  publish();
  play_match("ann", /*wins=*/true);
  advance();
  const Job job = matches.issue({.name = "ann"}, 4, plan, rules.lease);
  const QueryHandler handler(scratch.path(), rules);
  std::string file;
  while (true) {
    const std::string piece =
        handler.answer(Topic::kNet, to_message(FileRequest{job.nets.at(1), std::ssize(file)}));
    if (piece.empty()) break;
    file += piece;
  }
  EXPECT_TRUE(file == net::built_in_net_file(net::kNetForAllBoards));
  matches.record(job.id, "1", {1, 1});
  advance();
  EXPECT_THAT(rating::RatingLadder(index).brief_comparison(),
              testing::EndsWith("against builtin:all"));
}

TEST_F(Books, AStrongerNetIsRatedHigher) {
  plan = hosted_plan({.size = {9, 9}});
  plan.terms.rating_visits = 3;
  publish();
  const Job job = matches.issue({.name = "ann"}, 4, plan, rules.lease);
  ASSERT_EQ(job.nets.at(0), index.net(1)->sha256);
  const HostedNet strong(read_file(KIAI_SOURCE_DIR "/nets/9x9.safetensors", net::kMaxNetBytes));
  send({{"id", "ann"}, {{"ann", "1", job.id}, play_rating_job(job, strong, HostedNet::random(1))}});
  advance();
  EXPECT_EQ(matches.newest(1)[0].tally, (match::GameTally{.wins = 4}));
  EXPECT_GT(index.net(1)->rating->elo, 100);
}

TEST_F(Books, NoSingleWorkerDecidesAPromotion) {
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  for (const bool is_better : {false, true}) {
    const std::int64_t reigning = matches.champion().number;
    publish();
    EXPECT_LE(play_match("ann", !is_better), 8);
    play_match("bob", is_better);
    EXPECT_EQ(matches.newest(1)[0].state, "open");
    play_match("cy", is_better);
    EXPECT_EQ(matches.newest(1)[0].state, is_better ? "promoted" : "rejected");
    EXPECT_EQ(matches.champion().number, is_better ? index.newest_net()->number : reigning);
  }
}

TEST_F(Books, AQuarantineVoidsGamesInTheOpenMatchAndARollbackEndsIt) {
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  publish();
  play_match("ann", /*wins=*/true);
  registry.quarantine("ann", "a test says so");
  play_match("bob", /*wins=*/true);
  EXPECT_EQ(matches.newest(1)[0].state, "open");

  index.set_mark(data::RunIndex::Mark::kUngatedNet, 2);
  publish();
  EXPECT_EQ(matches.newest(1)[0].state, "abandoned");
  EXPECT_EQ(matches.champion().number, 2);
}

TEST_F(Books, AChampionThatIsSetAsideGivesWayAndItsGamesStillCount) {
  for (const rating::GateParams::Rule rule :
       {rating::GateParams::Rule::kNone, rating::GateParams::Rule::kShare}) {
    plan.gate = {rating::GateParams::Rule::kNone};
    const data::NetEntry kept = *index.newest_net();
    publish();
    const data::NetEntry later = *index.newest_net();
    ASSERT_EQ(matches.champion().number, later.number);
    plan.gate = {rule, 24};
    directory.set_aside({&later, 1}, /*with_latest=*/true);
    advance();
    EXPECT_EQ(matches.champion().sha256, kept.sha256);
    EXPECT_EQ(matches.seconds_out_of_play(kept.sha256), 0);
    EXPECT_EQ(send(upload("ann", {static_cast<int>(later.number)})), Receipt::kAccepted);
  }
}

// The ledger of a copy may be newer than its index.
TEST_F(Books, AChampionGivesWayToAnotherNetWithItsNumber) {
  publish();
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  const data::NetEntry lost = *index.newest_net();
  index.remove(lost);
  const data::NetEntry other = directory.commit_checkpoint("", "other", {lost.number});
  advance();
  EXPECT_EQ(matches.champion().sha256, other.sha256);
  EXPECT_EQ(send(upload("ann", {1})), Receipt::kAccepted);
}

TEST_F(Books, AChampionWhoseFileIsGoneGivesWay) {
  plan.gate = {rating::GateParams::Rule::kShare, 24};
  publish();
  ASSERT_EQ(matches.champion().number, 0);
  std::filesystem::remove(index.directory() / index.net(0)->file());
  advance();
  EXPECT_EQ(matches.champion().number, 1);
}

TEST_F(Books, ARunThatIsMovedGetsNoRatingWithoutAMatch) {
  publish();
  const Path nets = index.directory() / "nets";
  std::filesystem::rename(nets, index.directory() / "moved");
  EXPECT_TRUE(!rating::RatingLadder(index).next({}, {}, 1));
  EXPECT_FALSE(index.net(1)->rating);

  // If only the rated nets are gone, the newest carries the scale on.
  std::filesystem::rename(index.directory() / "moved", nets);
  std::filesystem::remove(index.directory() / index.net(0)->file());
  EXPECT_TRUE(!rating::RatingLadder(index).next({}, {}, 1));
  EXPECT_TRUE(index.net(1)->rating);
}

void copy_sample_run(const Path& run, const char* ledger = "ledger-v1.sqlite") {
  const Path samples = KIAI_SOURCE_DIR "/tests/samples";
  make_host_folder(run);
  std::filesystem::copy(samples / ledger, Ledger::file_in(run));
  std::filesystem::copy(samples / "run-v2.sqlite", run / data::RunIndex::kFileName);
}

// Nets 1 and 2 both played the champion, net 0, which an index of version 2 does not show.
TEST(Ledgers, TheirEarlierMatchesJoinThePool) {
  const ScratchDirectory run;
  copy_sample_run(run.path());
  const Ledger ledger(run.path(), /*create=*/true);
  const std::map<int, match::GameTally> results{{1, {20, 38, 2}}, {2, {45, 15}}};
  for (const auto& [net, tally] : results) {
    const data::RunIndex old(run.path(), /*create=*/false);
    old.set_rating(net, {match::estimate_elo(tally).elo, match::estimate_elo(tally).error});
    ledger.run("INSERT INTO matches VALUES (?1, ?1, 0, ?2, ?3, 3, 20, 0, 'rejected')",
               {net, old.net(net)->sha256, old.net(0)->sha256});
    ledger.run("INSERT INTO jobs (match, state, wins, losses, draws) VALUES (?, 'done', ?, ?, ?)",
               {net, tally.wins, tally.losses, tally.draws});
  }

  const data::RunIndex index(run.path(), /*create=*/true);
  MatchScheduler(ledger).pool_earlier_matches(index);
  EXPECT_EQ(rating::tallies_by_pair(index.matches()),
            (rating::TalliesByPair{{{1, 0}, results.at(1)}, {{2, 0}, results.at(2)}}));
  EXPECT_NEAR(index.net(2)->rating->elo, match::estimate_elo(results.at(2)).elo, 0.01);
}

void expect_sample_to_open(const char* sample, bool for_writing) {
  const ScratchDirectory run;
  copy_sample_run(run.path(), sample);
  const Ledger ledger(run.path(), for_writing);
  EXPECT_FALSE(WorkerRegistry(ledger).identity_of("ann").is_stranger);
  const HostStatus status = host_status(ledger, data::RunIndex(run.path(), /*create=*/true));
  ASSERT_EQ(status.contributors.size(), 1);
  EXPECT_EQ(status.contributors[0].name, "ann");
  EXPECT_EQ(status.contributors[0].games, status.games);
  EXPECT_GT(status.games, 0);
  EXPECT_EQ(params_of(ledger.plan()->terms).size, (go::BoardSize{3, 3}));
  EXPECT_EQ(JobStore(ledger).find(1).worker, "ann");
}

TEST(Ledgers, EachVersionStillOpens) {
  for (const char* sample : {"ledger-v1.sqlite", "ledger-v2.sqlite"}) {
    for (const bool for_writing : {false, true}) expect_sample_to_open(sample, for_writing);
  }
}

}  // namespace
}  // namespace kiai::test
