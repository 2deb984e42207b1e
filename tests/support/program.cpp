#include "support/program.h"

#include "support/paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <fstream>
#include <system_error>

namespace fs = std::filesystem;

namespace live {
namespace {

/// Asked of the tool and not of its file, which may be a version manager's shim.
const std::string &versionOf(const std::string &tool) {
  static std::map<std::string, std::string> versions;
  if (!versions.contains(tool))
    versions[tool] = findTool(tool).string() + runTool({tool, "--version"}, ".");
  return versions[tool];
}

std::string fingerprint(const Program &program) {
  Arguments parts;
  for (const fs::path &file : sourceFiles(program))
    parts.insert(parts.end(), {file, readFile(file)});
  for (const Arguments &step : program.steps) {
    parts.push_back(versionOf(step.at(0)));
    parts.insert(parts.end(), step.begin(), step.end());
  }
  return llvm::utohexstr(llvm::xxh3_64bits(llvm::join(parts, llvm::StringRef("\0", 1))), true);
}

/// The kernel releases the lock with the descriptor, even if the test process is killed.
Descriptor lock(const std::string &path) {
  Descriptor file(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0644));
  if (!file.isOpen() || flock(file.get(), LOCK_EX) != 0)
    throw std::system_error(errno, std::generic_category(), "locking " + path);
  return file;
}

} // namespace

Program Program::then(Arguments step) const {
  Program result = *this;
  result.steps.push_back(std::move(step));
  return result;
}

Program Program::with(const Program &other) const {
  Program result = *this;
  result.sources.insert(result.sources.end(), other.sources.begin(), other.sources.end());
  result.steps.insert(result.steps.end(), other.steps.begin(), other.steps.end());
  return result;
}

Program compile(const std::string &compiler, const std::vector<std::string> &sources,
                const Arguments &flags, const std::string &output) {
  Arguments step{compiler};
  for (const std::string &source : sources)
    step.push_back(fixturePath(source));
  step.insert(step.end(), flags.begin(), flags.end());
  step.insert(step.end(), {"-o", output});
  return {sources, {step}, output};
}

fs::path build(const Program &program) {
  std::string name = fs::path(program.sources.at(0)).stem().string() + "-" + fingerprint(program);
  fs::path folder = cachePath() / name;
  fs::create_directories(cachePath());
  Descriptor held = lock(folder.string() + ".lock");

  // Built in place and not renamed, because debug info and run paths record the folder.
  fs::path stamp = folder / "complete";
  if (!fs::exists(stamp)) {
    fs::remove_all(folder);
    fs::create_directory(folder);
    for (const Arguments &step : program.steps)
      runTool(step, folder);
    std::ofstream(stamp).flush();
  }
  return folder;
}

std::vector<fs::path> sourceFiles(const Program &program) {
  std::vector<fs::path> files;
  for (const std::string &source : program.sources) {
    fs::path path = fixturePath(source);
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
      if (entry.is_regular_file())
        files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

} // namespace live
