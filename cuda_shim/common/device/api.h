// Both APIs' calls for devices, streams and events, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/call.h"

namespace margay::shim {

// For the calls on contexts, which each API makes in its own way. All throw Error.
void checkContextFlags(u32 flags);
void setContextFlags(Device& context, u32 flags);
/// Also ends its modules' handles, and gives the `__managed__` variables new storage.
void resetContext(Device& primary);

// devices.cpp
void driverGetVersion(int* version);
void getDeviceCount(int* count);
void deviceGetAttribute(int* value, int attribute, int ordinal);
void deviceGetPCIBusId(char* text, int room, int ordinal);
void deviceGetByPCIBusId(int* ordinal, const char* text);
void deviceGetLimit(Device& device, size_t* value, int limit);
void deviceSetLimit(Device& device, int limit, size_t value);
void deviceGetCacheConfig(Device& device, int* config);
void deviceSetCacheConfig(Device& device, int config);
void deviceGetSharedMemConfig(Device& device, int* config);
void deviceSetSharedMemConfig(Device& device, int config);
void deviceGetStreamPriorityRange(Device& device, int* least, int* greatest);
void deviceSynchronize(Device& device);
void acceptHint(Device& device);
void deviceCanAccessPeer(int* can, int ordinal, int peer);
void deviceGetP2PAttribute(int* value, PeerAttribute attribute, int ordinal, int peer);

// streams.cpp
void streamCreateWithFlags(Device& device, StreamHandle* stream, u32 flags);
void streamCreateWithPriority(Device& device, StreamHandle* stream, u32 flags, int priority);
void streamDestroy(Device& device, StreamHandle stream);
void streamSynchronize(Device& device, StreamHandle stream);
Status streamQuery(Device& current, StreamHandle stream);
void streamWaitEvent(Device& device, StreamHandle stream, Handle event, u32 flags);
void streamGetFlags(Device& device, StreamHandle stream, u32* flags);
void streamGetPriority(Device& device, StreamHandle stream, int* priority);
void streamGetId(Device& device, StreamHandle stream, u64* id);
void streamGetDevice(Device& device, StreamHandle stream, int* ordinal);
void streamAddCallback(Device& device, StreamHandle stream,
                       void (*callback)(StreamHandle, Status, void*), void* data, u32 flags);
void launchHostFunc(Device& device, StreamHandle stream, void (*function)(void*), void* data);
void launchHostFuncWithMode(Device& device, StreamHandle stream, void (*function)(void*),
                            void* data, u32 mode);
void eventCreateWithFlags(Device& device, Handle* event, u32 flags);
void eventDestroy(Device& device, Handle event);
void eventRecord(Device& device, Handle event, StreamHandle stream);
void eventRecordWithFlags(Device& device, Handle event, StreamHandle stream, u32 flags);
Status eventQuery(Device& device, Handle event);
void eventSynchronize(Device& device, Handle event);
Status eventElapsedTime(Device& device, float* milliseconds, Handle start, Handle end);

}  // namespace margay::shim
