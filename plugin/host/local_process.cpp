#include "host/local_process.h"

#include "core/error.h"
#include "core/memory.h"

#include <lldb/API/SBPlatform.h>
#include <lldb/API/SBTarget.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/uio.h>
#include <unistd.h>

namespace closure {
namespace {

/// A number from the kernel's status page for a process, or zero.
int statusOf(int id, llvm::StringRef key) {
  auto status = llvm::MemoryBuffer::getFileAsStream(format("/proc/{0}/status", id));
  int number = 0;
  if (status)
    (*status)->getBuffer().split(key).second.ltrim().consumeInteger(10, number);
  return number;
}

/// Where the kernel has put the random bytes that it gives each new program, or zero.
Address randomBytesOf(int id) {
  // AT_RANDOM, whose header's macros clash with LLVM's names for ELF.
  constexpr uint64_t randomTag = 25;
  auto file = llvm::MemoryBuffer::getFileAsStream(format("/proc/{0}/auxv", id));
  for (llvm::StringRef rest = file ? (*file)->getBuffer() : ""; rest.size() >= 2 * wordSize;
       rest = rest.drop_front(2 * wordSize))
    if (llvm::support::endian::read64le(rest.data()) == randomTag)
      return llvm::support::endian::read64le(rest.data() + wordSize);
  return 0;
}

} // namespace

std::optional<LocalProcess> LocalProcess::of(lldb::SBProcess &process) {
  if (llvm::StringRef(process.GetPluginName()) != "gdb-remote" ||
      llvm::StringRef(process.GetTarget().GetPlatform().GetName()) != "host")
    return std::nullopt;
  auto id = static_cast<int>(process.GetProcessID());
  int tracer = statusOf(id, "\nTracerPid:");
  if (tracer == 0 || statusOf(tracer, "\nPPid:") != getpid())
    return std::nullopt;
  // Another target of this LLDB may have the number that this one has in its container.
  LocalProcess local(id);
  Address address = randomBytesOf(id);
  std::array<uint8_t, 16> direct{};
  std::array<uint8_t, 16> throughLldb{};
  lldb::SBError error;
  bool isSame = local.read(address, direct) == direct.size() &&
                process.ReadMemory(address, throughLldb.data(), throughLldb.size(), error) > 0 &&
                direct == throughLldb;
  return isSame ? std::optional(local) : std::nullopt;
}

std::vector<AddressRange> LocalProcess::mappings() const {
  auto file = llvm::MemoryBuffer::getFileAsStream(format("/proc/{0}/maps", id));
  std::vector<AddressRange> ranges;
  if (!file)
    return ranges;
  for (llvm::line_iterator lines(**file); !lines.is_at_end(); ++lines) {
    llvm::StringRef line = *lines;
    AddressRange range;
    if (!line.consumeInteger(16, range.begin) && line.consume_front("-") &&
        !line.consumeInteger(16, range.end))
      ranges.push_back(range);
  }
  return ranges;
}

bool LocalProcess::hasEnded() const {
  uint8_t byte = 0;
  return read(0, bytesOf(byte)) == 0 && errno == ESRCH;
}

size_t LocalProcess::read(Address address, std::span<uint8_t> buffer) const {
  iovec here{buffer.data(), buffer.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  iovec there{reinterpret_cast<void *>(address), buffer.size()};
  return std::max<ssize_t>(process_vm_readv(id, &here, 1, &there, 1, 0), 0);
}

} // namespace closure
