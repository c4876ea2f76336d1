// How a host's processes reach each other. NATS JetStream does the work: see nats/.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "hosting/host_settings.h"
#include "http/client.h"

namespace kiai::hosting {

// Gateways fill the first, and validators move uploads on to the second.
enum class Queue : std::uint8_t { kUploads, kChecked };

// Questions that the coordinator answers.
enum class Topic : std::uint8_t { kIdentity, kCall, kJob, kStatus, kNet, kJoin };

struct Delivery {
  std::string body;
  // Unless this is called within the lease, the message comes again, perhaps to another process.
  std::function<void()> finish;
};

// Safe from any thread. Whatever a lost server or a missing process causes is thrown as
// Unavailable.
class Bus {
 public:
  using Answerer = std::function<std::string(std::string_view question)>;

  virtual ~Bus() = default;

  // Within one lease, a second message with the same id is dropped. A power cut can still lose a
  // message that was taken.
  virtual void enqueue(Queue queue, const std::string& id, std::string_view body) = 0;
  // Waits briefly for up to `most` messages. Only one thread may read each queue.
  virtual std::vector<Delivery> lease(Queue queue, int most) = 0;

  virtual std::string ask(Topic topic, std::string_view question) = 0;
  // Answers on the calling thread until `stop`. If `answerer` throws an Error, so does `ask`.
  virtual void answer(Topic topic, const Answerer& answerer, const std::stop_token& stop) = 0;
};

struct BusConfig {
  std::string urls;           // With commas between them. They may hold secrets.
  std::string name = "kiai";  // Keeps the runs on one cluster apart.
  Lease lease;
};

// Tries until the queues exist, and calls `between_tries`, which may throw. Null if the user
// interrupts.
using BusConnector = std::unique_ptr<Bus> (*)(const BusConfig& config,
                                              const std::function<void()>& between_tries);

}  // namespace kiai::hosting
