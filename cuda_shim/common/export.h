// Marks the few functions that libmargay.so shows to other objects.
#pragma once

#define MARGAY_EXPORT extern "C" __attribute__((visibility("default")))
