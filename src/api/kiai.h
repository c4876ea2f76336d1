// libkiai: a Go engine for any language that can call C. docs/api.md is its manual.
//
// Nothing here ever changes. A later version only adds functions, and raises KIAI_API_VERSION.
// No call throws or exits. An engine belongs to one thread at a time, except for kiai_cancel;
// different engines are independent. Text is UTF-8. Notices go to stderr.
#ifndef KIAI_H
#define KIAI_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(KIAI_BUILDING_LIBRARY)
#define KIAI_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define KIAI_API __attribute__((visibility("default")))
#else
#define KIAI_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define KIAI_API_VERSION 1

// A move is y * width + x, with y = 0 the top row, or KIAI_PASS on every board.
#define KIAI_MAX_POINTS 361
#define KIAI_PASS 361
#define KIAI_MAX_CANDIDATES 32
#define KIAI_MAX_VARIATION 16

enum kiai_color { KIAI_EMPTY = 0, KIAI_BLACK = 1, KIAI_WHITE = 2 };

// After a failure the position is as it was, and kiai_last_error says more.
enum kiai_status { KIAI_OK = 0, KIAI_BAD_ARGUMENT = 1, KIAI_FAILED = 2, KIAI_OUT_OF_MEMORY = 3 };

struct kiai_engine;

struct kiai_position {
  int32_t width;
  int32_t height;
  int32_t to_move;
  int32_t is_over;
  float komi;
  int8_t stones[KIAI_MAX_POINTS];
};

// All figures are from the view of the player to move. A net without a score or ownership gives 0.
struct kiai_evaluation {
  float win_rate;                     // From 0 to 1; a draw counts half.
  float lead;                         // In points.
  float policy[KIAI_MAX_POINTS + 1];  // By move; -1 if it is illegal or off the board.
  float ownership[KIAI_MAX_POINTS];   // From -1 to 1.
};

struct kiai_candidate {
  int64_t visits;
  float win_rate;
  float lead;
  int32_t length;
  int32_t variation[KIAI_MAX_VARIATION];  // Starts with the move itself.
};

struct kiai_report {
  int64_t visits;
  double seconds;
  int32_t best_move;
  int32_t candidate_count;
  struct kiai_candidate candidates[KIAI_MAX_CANDIDATES];  // The best first.
  struct kiai_evaluation root;                            // The search's, with the net's policy.
};

// Of the library that is loaded, which may be newer than this header.
KIAI_API int32_t kiai_api_version(void);
KIAI_API const char* kiai_version(void);

// Why the calling thread's last call failed. Valid until its next failure.
KIAI_API const char* kiai_last_error(void);

// `net` is a file of any format, or NULL for the built-in net. `options` is NULL, or a list such
// as `{"threads=2", "backend=cpu", NULL}`. The board starts empty, under Chinese rules.
KIAI_API enum kiai_status kiai_create(const char* net, const char* const* options,
                                      struct kiai_engine** engine);
// Takes NULL too. No other call on the engine may be running.
KIAI_API void kiai_destroy(struct kiai_engine* engine);

// `rules` is a name such as "japanese", or NULL for Chinese.
KIAI_API enum kiai_status kiai_new_game(struct kiai_engine* engine, int32_t width, int32_t height,
                                        const char* rules, float komi);
// The end of the main line of an SGF, GIB, NGF or UGF record.
KIAI_API enum kiai_status kiai_load_game(struct kiai_engine* engine, const char* bytes,
                                         size_t size);
// `stones` has a colour for each of the board's `count` points.
KIAI_API enum kiai_status kiai_set_stones(struct kiai_engine* engine, const int8_t* stones,
                                          size_t count, int32_t to_move);
// Either colour may move at any time. An illegal move is a bad argument.
KIAI_API enum kiai_status kiai_play(struct kiai_engine* engine, int32_t color, int32_t move);
KIAI_API enum kiai_status kiai_undo(struct kiai_engine* engine);
KIAI_API enum kiai_status kiai_get_position(struct kiai_engine* engine,
                                            struct kiai_position* position);

// The net's opinion, with no search.
KIAI_API enum kiai_status kiai_evaluate(struct kiai_engine* engine,
                                        struct kiai_evaluation* evaluation);

// Searches until it has `visits`, or `seconds` have passed; 0 is no limit. Visits that earlier
// searches made below this position count. `progress` may be NULL. It is called on this thread ten
// times a second, ends the search by returning other than 0, and may call only kiai_cancel on this
// engine. A search that is ended early succeeds, and reports what it has.
KIAI_API enum kiai_status kiai_search(struct kiai_engine* engine, int64_t visits, double seconds,
                                      int32_t (*progress)(const struct kiai_report*, void* context),
                                      void* context, struct kiai_report* report);
// Ends the search that is running. A search that starts later is not affected, so a caller who may
// be early repeats the call. Safe from any thread and from a signal handler.
KIAI_API void kiai_cancel(struct kiai_engine* engine);

#ifdef __cplusplus
}
#endif

#endif
