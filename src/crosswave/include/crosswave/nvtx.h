/* NVTX's annotations. They do what NVIDIA's do when no profiler is attached: nothing. */
#ifndef CROSSWAVE_NVTX_H
#define CROSSWAVE_NVTX_H

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_ERR_INIT_LOAD_PROPERTY 2
#define NVTX_ERR_INIT_ACCESS_LIBRARY 3
#define NVTX_ERR_INIT_LOAD_LIBRARY 4
#define NVTX_ERR_INIT_MISSING_LIBRARY_ENTRY_POINT 5
#define NVTX_ERR_INIT_FAILED_LIBRARY_ENTRY_POINT 6
#define NVTX_ERR_NO_INJECTION_LIBRARY_AVAILABLE 7
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))
#define NVTX_SYNCUSER_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxSyncUserAttributes_t))

#define NVTX_RESOURCE_CLASS_GENERIC 1
#define NVTX_RESOURCE_CLASS_SYNC_OS 2
#define NVTX_RESOURCE_CLASS_SYNC_PTHREAD 3
#define NVTX_RESOURCE_CLASS_CUDA 4
#define NVTX_RESOURCE_CLASS_CUDART 5
#define NVTX_RESOURCE_MAKE_TYPE(kind, index) (NVTX_RESOURCE_CLASS_##kind * 0x10000 + (index))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef struct nvtxResourceHandle* nvtxResourceHandle_t;
typedef struct nvtxSyncUser* nvtxSyncUser_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_UNKNOWN,
  NVTX_RESOURCE_TYPE_GENERIC_POINTER = 0x10001,
  NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_CUDA_DEVICE = NVTX_RESOURCE_MAKE_TYPE(CUDA, 1),
  NVTX_RESOURCE_TYPE_CUDA_CONTEXT,
  NVTX_RESOURCE_TYPE_CUDA_STREAM,
  NVTX_RESOURCE_TYPE_CUDA_EVENT
} nvtxResourceCUDAType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_CUDART_DEVICE = NVTX_RESOURCE_MAKE_TYPE(CUDART, 0),
  NVTX_RESOURCE_TYPE_CUDART_STREAM,
  NVTX_RESOURCE_TYPE_CUDART_EVENT
} nvtxResourceCUDARTType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_MUTEX = NVTX_RESOURCE_MAKE_TYPE(SYNC_PTHREAD, 1),
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_CONDITION,
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_RWLOCK,
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_BARRIER,
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_SPINLOCK,
  NVTX_RESOURCE_TYPE_SYNC_PTHREAD_ONCE
} nvtxResourceSyncPosixThreadType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_SYNC_LINUX_MUTEX = NVTX_RESOURCE_MAKE_TYPE(SYNC_OS, 1),
  NVTX_RESOURCE_TYPE_SYNC_LINUX_FUTEX,
  NVTX_RESOURCE_TYPE_SYNC_LINUX_SEMAPHORE,
  NVTX_RESOURCE_TYPE_SYNC_LINUX_COMPLETION,
  NVTX_RESOURCE_TYPE_SYNC_LINUX_SPINLOCK,
  NVTX_RESOURCE_TYPE_SYNC_LINUX_SEQLOCK,
  NVTX_RESOURCE_TYPE_SYNC_LINUX_RCU
} nvtxResourceSyncLinuxType_t;

typedef enum {
  NVTX_RESOURCE_TYPE_SYNC_WINDOWS_MUTEX = NVTX_RESOURCE_MAKE_TYPE(SYNC_OS, 1),
  NVTX_RESOURCE_TYPE_SYNC_WINDOWS_SEMAPHORE,
  NVTX_RESOURCE_TYPE_SYNC_WINDOWS_EVENT,
  NVTX_RESOURCE_TYPE_SYNC_WINDOWS_CRITICAL_SECTION,
  NVTX_RESOURCE_TYPE_SYNC_WINDOWS_SRWLOCK
} nvtxResourceSyncWindowsType_t;

typedef union {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_v2, nvtxEventAttributes_t;

typedef struct {
  uint16_t version, size;
  int32_t identifierType;
  union {
    const void* pValue;
    uint64_t ullValue;
  } identifier;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxResourceAttributes_v0, nvtxResourceAttributes_t;

typedef struct {
  uint16_t version, size;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxSyncUserAttributes_v0, nvtxSyncUserAttributes_t;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define CW_IGNORED(Result, name, result, ...) \
  static __inline__ __attribute__((unused)) Result name(__VA_ARGS__) { return result; }
#define CW_IGNORED_TEXT(Result, name, result, ...)                   \
  CW_IGNORED(Result, name##A, result, __VA_ARGS__, const char* text) \
  CW_IGNORED(Result, name##W, result, __VA_ARGS__, const wchar_t* text)
#define CW_EVENT const nvtxEventAttributes_t* event
#define CW_DOMAIN nvtxDomainHandle_t domain

CW_IGNORED(void, nvtxInitialize, , const void* reserved)
CW_IGNORED(void, nvtxMarkA, , const char* text)
CW_IGNORED(void, nvtxMarkW, , const wchar_t* text)
CW_IGNORED(void, nvtxMarkEx, , CW_EVENT)
CW_IGNORED(int, nvtxRangePushA, NVTX_NO_PUSH_POP_TRACKING, const char* text)
CW_IGNORED(int, nvtxRangePushW, NVTX_NO_PUSH_POP_TRACKING, const wchar_t* text)
CW_IGNORED(int, nvtxRangePushEx, NVTX_NO_PUSH_POP_TRACKING, CW_EVENT)
CW_IGNORED(int, nvtxRangePop, NVTX_NO_PUSH_POP_TRACKING, void)
CW_IGNORED(nvtxRangeId_t, nvtxRangeStartA, 0, const char* text)
CW_IGNORED(nvtxRangeId_t, nvtxRangeStartW, 0, const wchar_t* text)
CW_IGNORED(nvtxRangeId_t, nvtxRangeStartEx, 0, CW_EVENT)
CW_IGNORED(void, nvtxRangeEnd, , nvtxRangeId_t range)
CW_IGNORED(nvtxDomainHandle_t, nvtxDomainCreateA, NULL, const char* text)
CW_IGNORED(nvtxDomainHandle_t, nvtxDomainCreateW, NULL, const wchar_t* text)
CW_IGNORED(void, nvtxDomainDestroy, , CW_DOMAIN)
CW_IGNORED(void, nvtxDomainMarkEx, , CW_DOMAIN, CW_EVENT)
CW_IGNORED(int, nvtxDomainRangePushEx, NVTX_NO_PUSH_POP_TRACKING, CW_DOMAIN, CW_EVENT)
CW_IGNORED(int, nvtxDomainRangePop, NVTX_NO_PUSH_POP_TRACKING, CW_DOMAIN)
CW_IGNORED(nvtxRangeId_t, nvtxDomainRangeStartEx, 0, CW_DOMAIN, CW_EVENT)
CW_IGNORED(void, nvtxDomainRangeEnd, , CW_DOMAIN, nvtxRangeId_t range)
CW_IGNORED(nvtxResourceHandle_t, nvtxDomainResourceCreate, NULL, CW_DOMAIN,
           nvtxResourceAttributes_t* attributes)
CW_IGNORED(void, nvtxDomainResourceDestroy, , nvtxResourceHandle_t resource)
CW_IGNORED(nvtxSyncUser_t, nvtxDomainSyncUserCreate, NULL, CW_DOMAIN,
           const nvtxSyncUserAttributes_t* attributes)
CW_IGNORED(void, nvtxDomainSyncUserAcquireStart, , nvtxSyncUser_t user)
CW_IGNORED(void, nvtxDomainSyncUserAcquireFailed, , nvtxSyncUser_t user)
CW_IGNORED(void, nvtxDomainSyncUserAcquireSuccess, , nvtxSyncUser_t user)
CW_IGNORED(void, nvtxDomainSyncUserReleasing, , nvtxSyncUser_t user)
CW_IGNORED(void, nvtxDomainSyncUserDestroy, , nvtxSyncUser_t user)
CW_IGNORED_TEXT(nvtxStringHandle_t, nvtxDomainRegisterString, NULL, CW_DOMAIN)
CW_IGNORED_TEXT(void, nvtxDomainNameCategory, , CW_DOMAIN, uint32_t category)
CW_IGNORED_TEXT(void, nvtxNameCategory, , uint32_t category)
CW_IGNORED_TEXT(void, nvtxNameOsThread, , uint32_t thread)
CW_IGNORED_TEXT(void, nvtxNameCudaDevice, , int device)
CW_IGNORED_TEXT(void, nvtxNameCudaStream, , const void* stream)
CW_IGNORED_TEXT(void, nvtxNameCudaEvent, , const void* event)
CW_IGNORED_TEXT(void, nvtxNameCuDevice, , int device)
CW_IGNORED_TEXT(void, nvtxNameCuContext, , const void* context)
CW_IGNORED_TEXT(void, nvtxNameCuStream, , const void* stream)
CW_IGNORED_TEXT(void, nvtxNameCuEvent, , const void* event)

#undef CW_DOMAIN
#undef CW_EVENT
#undef CW_IGNORED_TEXT
#undef CW_IGNORED

#pragma GCC diagnostic pop

#endif
