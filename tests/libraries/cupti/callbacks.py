"""CUPTI's callbacks around calls, and for contexts and streams."""

import ctypes
import struct
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint32, c_uint64, c_void_p

import numpy as np

from tests.libraries.cupti.tracing import (
    DRIVER_DOMAIN,
    RESOURCE_DOMAIN,
    RUNTIME_DOMAIN,
    arguments_of,
    cupti,
    driver,
    launch,
    load_kernel,
)
from tests.libraries.support.client import Device, Handle, cuda, new_stream

Callback = CFUNCTYPE(None, c_void_p, c_int, c_uint32, c_void_p)
SET_DEVICE, MEMSET, LAUNCH, DRIVER_LAUNCH = 16, 49, 211, 307
ENTER = 0


class Call(ctypes.Structure):
    _fields_ = [
        ("site", c_int),
        ("name", c_char_p),
        ("parameters", c_void_p),
        ("result", POINTER(c_int)),
        ("symbol", c_char_p),
        ("context", c_void_p),
        ("context_id", c_uint32),
        ("kept", POINTER(c_uint64)),
        ("correlation", c_uint32),
    ]

    def unpack(self, layout):
        return struct.unpack(layout, ctypes.string_at(self.parameters, struct.calcsize(layout)))


@contextmanager
def subscribed(function, domain, *cbids):
    callback = Callback(function)
    subscriber = cupti.create("Subscribe", callback, 77)
    for cbid in cbids:
        cupti("EnableCallback", 1, subscriber, domain, cbid)
    try:
        yield subscriber
    finally:
        cupti("Unsubscribe", subscriber)


def case_subscribers():
    def ignore(*_):
        pass

    def state(cbid):
        enabled = np.zeros(1, np.uint32)
        cupti("GetCallbackState", enabled, subscriber, RUNTIME_DOMAIN, cbid)
        return int(enabled[0])

    with subscribed(ignore, RUNTIME_DOMAIN, LAUNCH) as subscriber:
        print("a second:", cupti.status("Subscribe", Handle().out, Callback(ignore), 0))
        print("enabled:", state(LAUNCH), state(MEMSET))
        cupti("EnableDomain", 1, subscriber, RUNTIME_DOMAIN)
        print("the domain:", state(LAUNCH), state(MEMSET))
        print("no domain:", cupti.status("EnableCallback", 1, subscriber, 99, 1))
        print("no call:", cupti.status("EnableCallback", 1, subscriber, RUNTIME_DOMAIN, 9000))
    print("no subscriber:", cupti.status("Unsubscribe", 0))


def case_around_calls():
    buffer, context = Device(np.zeros(64, np.uint8)), driver.create("CtxGetCurrent")

    def show(user, domain, cbid, data):
        call = Call.from_address(data)
        print(user, domain, cbid, call.site, call.name, call.context == context.value)
        if call.site == ENTER:
            call.kept[0] = call.correlation + 1
        else:
            print("  returns", call.result[0], call.kept[0] == call.correlation + 1)
        if cbid == MEMSET:
            address, value, count = call.unpack("PiN")
            print("  of", address == buffer.address, value, count)

    with subscribed(show, RUNTIME_DOMAIN, SET_DEVICE, MEMSET):
        cuda("Memset", buffer, 3, 48)
        cuda.status("SetDevice", 99)
        cuda.status("GetLastError")
    cuda("Memset", buffer, 3, 48)


def case_launches():
    kernel, buffer = load_kernel(), Device(np.zeros(64, np.uint8))
    function = driver.create("KernelGetFunction", kernel)

    def show(_user, domain, _cbid, data):
        call = Call.from_address(data)
        shape = call.unpack("P6IPN")[1:7] if domain == RUNTIME_DOMAIN else call.unpack("P7I")[1:]
        print(call.site, call.name, call.symbol, shape)

    with subscribed(show, RUNTIME_DOMAIN, LAUNCH):
        launch(kernel, buffer)
    with subscribed(show, DRIVER_DOMAIN, DRIVER_LAUNCH):
        driver("LaunchKernel", function, 1, 2, 3, 4, 5, 6, 128, 0, arguments_of(buffer), 0)


def case_resources():
    seen = []

    def note(_user, _domain, cbid, data):
        seen.append((cbid, *(c_void_p * 2).from_address(data)))

    primary = driver.create("CtxGetCurrent")
    with subscribed(note, RESOURCE_DOMAIN, 3, 4):
        stream = new_stream()
        cuda("StreamDestroy", stream)
    print([(cbid, owner == primary.value, own == stream.value) for cbid, owner, own in seen])
    seen.clear()
    with subscribed(note, RESOURCE_DOMAIN, 1, 2):
        context = driver.create("CtxCreate_v2", 0, 0)
        driver("CtxDestroy_v2", context)
    print([(cbid, owner == context.value) for cbid, owner, _ in seen])
