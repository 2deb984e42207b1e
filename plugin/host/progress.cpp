#include "host/progress.h"

#include "host/process_memory.h"

#include <unistd.h>

namespace closure {
namespace {

constexpr const char *clearLine = "\r\033[K";

void write(FILE *terminal, const std::string &text) {
  std::fputs(text.c_str(), terminal);
  std::fflush(terminal);
}

} // namespace

Progress::~Progress() {
  if (terminal)
    write(terminal, clearLine);
}

void Progress::show(const char *task, uint64_t done, uint64_t total) {
  checkInterrupt(debugger);
  if (Clock::now() < due)
    return;
  due = Clock::now() + std::chrono::milliseconds(100);
  FILE *file = debugger.GetErrorFileHandle();
  if (!file || !isatty(fileno(file)))
    return;
  terminal = file;
  write(terminal, clearLine + std::string(task) + ": " +
                      std::to_string(done * 100 / std::max(total, done + 1)) +
                      "% (Ctrl-C stops it)");
}

} // namespace closure
