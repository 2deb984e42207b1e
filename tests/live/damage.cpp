// Whatever the debuggee's memory holds, each command answers or fails, and LLDB carries on.
// LLDB_CLOSURE_TRIALS sets the number of trials for each program, and LLDB_CLOSURE_SEED the seed.
// With a number of trials, the slowest command and LLDB's peak memory are checked too.
#include "support/cxx_program.h"
#include "support/debug.h"

#include <cstdlib>
#include <random>

using namespace live;

namespace {

uint64_t setting(const char *name, uint64_t usual) {
  const char *text = std::getenv(name);
  return text ? std::stoull(text) : usual;
}

struct Word {
  uint64_t address;
  uint64_t raw;
};

/// A variable, and the words that its answer rests on.
struct Victim {
  std::string name;
  std::vector<Word> words;
  /// Of the variable, and of each context, box and object.
  std::vector<uint64_t> starts;
};

class Saboteur {
public:
  explicit Saboteur(const Stop &stop) : stop(stop), random(setting("LLDB_CLOSURE_SEED", 1)) {}

  void study(const std::string &name) {
    Victim victim{name};
    Json memory = stop.memory(name);
    for (const Json &region : memory["regions"].elements())
      if (region["address"].address())
        victim.starts.push_back(region["address"].address());
    for (const Json &word : memory["words"].elements())
      if (word["address"].address())
        victim.words.push_back({word["address"].address(), word["raw"].address()});
    if (!victim.words.empty())
      victims.push_back(std::move(victim));
  }

  /// Overwrites a few words, asks about them, and puts them back.
  void trial() {
    const Victim &victim = pick(victims);
    std::vector<Word> saved;
    for (uint64_t count = 1 + random() % 3; count--;) {
      // The word before an object is its allocator's header.
      uint64_t address = random() % 6 ? pick(victim.words).address : pick(victim.starts) - 8;
      saved.push_back(read(address));
      write({address, damaged(saved.back().raw)});
    }
    std::string wild = hex(damaged(pick(victim.words).raw));
    ask("show --json " + victim.name);
    ask(pick<std::string>(
            {"show ", "show -A ", "memory ", "type ", "graph --output damaged.dot "}) +
        victim.name);
    ask(pick<std::string>({"show --object ", "show --address ", "memory --object "}) + wild);
    if (random() % 4 == 0)
      ask(pick<std::string>({"list", "cycles", "check", "why " + victim.name}));
    for (; !saved.empty(); saved.pop_back())
      write(saved.back());
  }

  size_t size() const { return victims.size(); }
  std::chrono::duration<double> slowest{};
  std::string slowestQuestion;

private:
  template <typename Item> Item pick(const std::vector<Item> &items) {
    return items[random() % items.size()];
  }

  uint64_t damaged(uint64_t raw) {
    uint64_t plausible = pick(pick(victims).words).raw;
    uint64_t pointer = pick(pick(victims).words).address;
    return pick<uint64_t>({0, UINT64_MAX, INT64_MAX, random(), random() % 4096, random() >> 32,
                           raw ^ (uint64_t{1} << (random() % 64)), raw + 8, plausible, pointer});
  }

  Word read(uint64_t address) const {
    std::string line = stop.output("memory read --size 8 --count 1 --format x " + hex(address));
    return {address, std::stoull(line.substr(line.find(':') + 1), nullptr, 16)};
  }

  void write(const Word &word) const {
    stop.output("memory write --size 8 " + hex(word.address) + " " + hex(word.raw));
  }

  void ask(const std::string &question) {
    auto start = std::chrono::steady_clock::now();
    Reply reply = stop.run("closure " + question);
    if (auto time = std::chrono::steady_clock::now() - start; time > slowest) {
      slowest = time;
      slowestQuestion = question;
    }
    CAPTURE(question, reply.error);
    REQUIRE((reply.succeeded || !reply.error.empty()));
    if (reply.succeeded && question.find("--json") != std::string::npos)
      REQUIRE(Json::parse(reply.output)["schema"] == 1);
  }

  const Stop &stop;
  std::mt19937_64 random;
  std::vector<Victim> victims;
};

/// The most memory that LLDB has had so far.
int64_t peakMegabytes(const Stop &stop) {
  std::string line = stop.output("platform shell grep VmHWM /proc/$PPID/status");
  return std::stoll(line.substr(line.find(':') + 1)) * 1024 / 1'000'000;
}

void damage(const Program &program, const std::string &marker) {
  auto stop = debugAlone(program).runTo(marker);
  Saboteur saboteur(stop);
  for (const Value &closure : stop.showAll())
    saboteur.study(closure.name);
  REQUIRE(saboteur.size() > 0);

  std::string before = stop.output("closure show");
  int64_t peakBefore = peakMegabytes(stop);
  uint64_t trials = setting("LLDB_CLOSURE_TRIALS", 40);
  for (uint64_t trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    saboteur.trial();
  }
  // Nothing that was learnt from damaged memory is remembered.
  CHECK(stop.output("closure show") == before);
  if (!std::getenv("LLDB_CLOSURE_TRIALS"))
    return;
  int64_t peak = peakMegabytes(stop);
  WARN(trials << " trials. Slowest: " << saboteur.slowest.count() << " s, for `"
              << saboteur.slowestQuestion << "`. LLDB's peak: " << peak << " MB, from "
              << peakBefore << " MB");
  CHECK(saboteur.slowest.count() < 2);
  CHECK(peak - peakBefore < 500);
}

} // namespace

TEST_CASE("damaged Swift closures", "[swift][damage][trials]") {
  auto [source, marker] = GENERATE(table<std::string, std::string>({
      {"swift/shapes.swift", "all made"},
      {"swift/ownership.swift", "all made"},
      {"swift/closures.swift", "generics"},
      {"swift/closures.swift", "wrappers"},
  }));
  INFO(source << ", " << marker);
  damage(swiftProgram(source), marker);
}

TEST_CASE("damaged C++ wrappers", "[cxx][damage][trials]") {
  Toolchain toolchain = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);
  std::string source = GENERATE("cxx/lambdas.cpp", "cxx/values.cpp");
  CAPTURE(toolchain, source);
  damage(cxxProgram(toolchain, {source}), "all made");
}

TEST_CASE("damaged blocks", "[blocks][damage][trials]") {
  damage(blocksProgram("blocks/blocks.c"), "after copying");
  damage(blocksProgram("blocks/objects.m"), "all made");
}
