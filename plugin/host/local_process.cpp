#include "host/local_process.h"

#include "core/error.h"

#include <lldb/API/SBPlatform.h>
#include <lldb/API/SBTarget.h>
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

} // namespace

std::optional<LocalProcess> LocalProcess::of(lldb::SBProcess &process) {
  if (llvm::StringRef(process.GetPluginName()) != "gdb-remote" ||
      llvm::StringRef(process.GetTarget().GetPlatform().GetName()) != "host")
    return std::nullopt;
  auto id = static_cast<int>(process.GetProcessID());
  int tracer = statusOf(id, "\nTracerPid:");
  if (tracer == 0 || statusOf(tracer, "\nPPid:") != getpid())
    return std::nullopt;
  // Reading nothing but address zero fails in a way that tells whether we may read at all.
  LocalProcess local(id);
  uint8_t byte = 0;
  return local.read(0, {&byte, 1}) == 1 || errno == EFAULT ? std::optional(local) : std::nullopt;
}

size_t LocalProcess::read(Address address, std::span<uint8_t> buffer) const {
  iovec here{buffer.data(), buffer.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  iovec there{reinterpret_cast<void *>(address), buffer.size()};
  return std::max<ssize_t>(process_vm_readv(id, &here, 1, &there, 1, 0), 0);
}

} // namespace closure
