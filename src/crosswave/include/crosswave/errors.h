/* CUDA's error names. Where both vendors have an error, they give it the same number. */
#ifndef CROSSWAVE_ERRORS_H
#define CROSSWAVE_ERRORS_H

#include "base.h"

/* Errors that HIP never returns, for programs that list them. */
#define cwErrorInvalidHostPointer ((hipError_t)16)
#define cwErrorInvalidTexture ((hipError_t)18)
#define cwErrorInvalidTextureBinding ((hipError_t)19)
#define cwErrorInvalidChannelDescriptor ((hipError_t)20)
#define cwErrorAddressOfConstant ((hipError_t)22)
#define cwErrorTextureFetchFailed ((hipError_t)23)
#define cwErrorTextureNotBound ((hipError_t)24)
#define cwErrorSynchronizationError ((hipError_t)25)
#define cwErrorInvalidFilterSetting ((hipError_t)26)
#define cwErrorInvalidNormSetting ((hipError_t)27)
#define cwErrorMixedDeviceExecution ((hipError_t)28)
#define cwErrorNotYetImplemented ((hipError_t)31)
#define cwErrorMemoryValueTooLarge ((hipError_t)32)
#define cwErrorStubLibrary ((hipError_t)34)
#define cwErrorCallRequiresNewerDriver ((hipError_t)36)
#define cwErrorInvalidSurface ((hipError_t)37)
#define cwErrorDuplicateVariableName ((hipError_t)43)
#define cwErrorDuplicateTextureName ((hipError_t)44)
#define cwErrorDuplicateSurfaceName ((hipError_t)45)
#define cwErrorDevicesUnavailable ((hipError_t)46)
#define cwErrorIncompatibleDriverContext ((hipError_t)49)
#define cwErrorLaunchMaxDepthExceeded ((hipError_t)65)
#define cwErrorLaunchFileScopedTex ((hipError_t)66)
#define cwErrorLaunchFileScopedSurf ((hipError_t)67)
#define cwErrorSyncDepthExceeded ((hipError_t)68)
#define cwErrorLaunchPendingCountExceeded ((hipError_t)69)
#define cwErrorDeviceNotLicensed ((hipError_t)102)
#define cwErrorSoftwareValidityNotEstablished ((hipError_t)103)
#define cwErrorStartupFailure ((hipError_t)127)
#define cwErrorNvlinkUncorrectable ((hipError_t)220)
#define cwErrorJitCompilerNotFound ((hipError_t)221)
#define cwErrorUnsupportedPtxVersion ((hipError_t)222)
#define cwErrorJitCompilationDisabled ((hipError_t)223)
#define cwErrorUnsupportedExecAffinity ((hipError_t)224)
#define cwErrorLaunchIncompatibleTexturing ((hipError_t)703)
#define cwErrorTooManyPeers ((hipError_t)711)
#define cwErrorHardwareStackError ((hipError_t)714)
#define cwErrorIllegalInstruction ((hipError_t)715)
#define cwErrorMisalignedAddress ((hipError_t)716)
#define cwErrorInvalidAddressSpace ((hipError_t)717)
#define cwErrorInvalidPc ((hipError_t)718)
#define cwErrorNotPermitted ((hipError_t)800)
#define cwErrorSystemNotReady ((hipError_t)802)
#define cwErrorSystemDriverMismatch ((hipError_t)803)
#define cwErrorCompatNotSupportedOnDevice ((hipError_t)804)
#define cwErrorTimeout ((hipError_t)909)
#define cwErrorMpsConnectionFailed ((hipError_t)805)
#define cwErrorMpsRpcFailure ((hipError_t)806)
#define cwErrorMpsServerNotReady ((hipError_t)807)
#define cwErrorMpsMaxClientsReached ((hipError_t)808)
#define cwErrorMpsMaxConnectionsReached ((hipError_t)809)
#define cwErrorMpsClientTerminated ((hipError_t)810)
#define cwErrorExternalDevice ((hipError_t)911)
#define cwErrorInvalidClusterSize ((hipError_t)912)

CW_HOST_DEVICE const char* cwGetErrorName(hipError_t error) {
  switch ((int)error) {
      /* clang-format off */
    case 0: return "cudaSuccess";
    case 1: return "cudaErrorInvalidValue";
    case 2: return "cudaErrorMemoryAllocation";
    case 3: return "cudaErrorInitializationError";
    case 4: return "cudaErrorCudartUnloading";
    case 5: return "cudaErrorProfilerDisabled";
    case 6: return "cudaErrorProfilerNotInitialized";
    case 7: return "cudaErrorProfilerAlreadyStarted";
    case 8: return "cudaErrorProfilerAlreadyStopped";
    case 9: return "cudaErrorInvalidConfiguration";
    case 12: return "cudaErrorInvalidPitchValue";
    case 13: return "cudaErrorInvalidSymbol";
    case 16: return "cudaErrorInvalidHostPointer";
    case 17: return "cudaErrorInvalidDevicePointer";
    case 18: return "cudaErrorInvalidTexture";
    case 19: return "cudaErrorInvalidTextureBinding";
    case 20: return "cudaErrorInvalidChannelDescriptor";
    case 21: return "cudaErrorInvalidMemcpyDirection";
    case 22: return "cudaErrorAddressOfConstant";
    case 23: return "cudaErrorTextureFetchFailed";
    case 24: return "cudaErrorTextureNotBound";
    case 25: return "cudaErrorSynchronizationError";
    case 26: return "cudaErrorInvalidFilterSetting";
    case 27: return "cudaErrorInvalidNormSetting";
    case 28: return "cudaErrorMixedDeviceExecution";
    case 31: return "cudaErrorNotYetImplemented";
    case 32: return "cudaErrorMemoryValueTooLarge";
    case 34: return "cudaErrorStubLibrary";
    case 35: return "cudaErrorInsufficientDriver";
    case 36: return "cudaErrorCallRequiresNewerDriver";
    case 37: return "cudaErrorInvalidSurface";
    case 43: return "cudaErrorDuplicateVariableName";
    case 44: return "cudaErrorDuplicateTextureName";
    case 45: return "cudaErrorDuplicateSurfaceName";
    case 46: return "cudaErrorDevicesUnavailable";
    case 49: return "cudaErrorIncompatibleDriverContext";
    case 52: return "cudaErrorMissingConfiguration";
    case 53: return "cudaErrorPriorLaunchFailure";
    case 65: return "cudaErrorLaunchMaxDepthExceeded";
    case 66: return "cudaErrorLaunchFileScopedTex";
    case 67: return "cudaErrorLaunchFileScopedSurf";
    case 68: return "cudaErrorSyncDepthExceeded";
    case 69: return "cudaErrorLaunchPendingCountExceeded";
    case 98: return "cudaErrorInvalidDeviceFunction";
    case 100: return "cudaErrorNoDevice";
    case 101: return "cudaErrorInvalidDevice";
    case 102: return "cudaErrorDeviceNotLicensed";
    case 103: return "cudaErrorSoftwareValidityNotEstablished";
    case 127: return "cudaErrorStartupFailure";
    case 200: return "cudaErrorInvalidKernelImage";
    case 201: return "cudaErrorDeviceUninitialized";
    case 205: return "cudaErrorMapBufferObjectFailed";
    case 206: return "cudaErrorUnmapBufferObjectFailed";
    case 207: return "cudaErrorArrayIsMapped";
    case 208: return "cudaErrorAlreadyMapped";
    case 209: return "cudaErrorNoKernelImageForDevice";
    case 210: return "cudaErrorAlreadyAcquired";
    case 211: return "cudaErrorNotMapped";
    case 212: return "cudaErrorNotMappedAsArray";
    case 213: return "cudaErrorNotMappedAsPointer";
    case 214: return "cudaErrorECCUncorrectable";
    case 215: return "cudaErrorUnsupportedLimit";
    case 216: return "cudaErrorDeviceAlreadyInUse";
    case 217: return "cudaErrorPeerAccessUnsupported";
    case 218: return "cudaErrorInvalidPtx";
    case 219: return "cudaErrorInvalidGraphicsContext";
    case 220: return "cudaErrorNvlinkUncorrectable";
    case 221: return "cudaErrorJitCompilerNotFound";
    case 222: return "cudaErrorUnsupportedPtxVersion";
    case 223: return "cudaErrorJitCompilationDisabled";
    case 224: return "cudaErrorUnsupportedExecAffinity";
    case 300: return "cudaErrorInvalidSource";
    case 301: return "cudaErrorFileNotFound";
    case 302: return "cudaErrorSharedObjectSymbolNotFound";
    case 303: return "cudaErrorSharedObjectInitFailed";
    case 304: return "cudaErrorOperatingSystem";
    case 400: return "cudaErrorInvalidResourceHandle";
    case 401: return "cudaErrorIllegalState";
    case 500: return "cudaErrorSymbolNotFound";
    case 600: return "cudaErrorNotReady";
    case 700: return "cudaErrorIllegalAddress";
    case 701: return "cudaErrorLaunchOutOfResources";
    case 702: return "cudaErrorLaunchTimeout";
    case 703: return "cudaErrorLaunchIncompatibleTexturing";
    case 704: return "cudaErrorPeerAccessAlreadyEnabled";
    case 705: return "cudaErrorPeerAccessNotEnabled";
    case 708: return "cudaErrorSetOnActiveProcess";
    case 709: return "cudaErrorContextIsDestroyed";
    case 710: return "cudaErrorAssert";
    case 711: return "cudaErrorTooManyPeers";
    case 712: return "cudaErrorHostMemoryAlreadyRegistered";
    case 713: return "cudaErrorHostMemoryNotRegistered";
    case 714: return "cudaErrorHardwareStackError";
    case 715: return "cudaErrorIllegalInstruction";
    case 716: return "cudaErrorMisalignedAddress";
    case 717: return "cudaErrorInvalidAddressSpace";
    case 718: return "cudaErrorInvalidPc";
    case 719: return "cudaErrorLaunchFailure";
    case 720: return "cudaErrorCooperativeLaunchTooLarge";
    case 800: return "cudaErrorNotPermitted";
    case 801: return "cudaErrorNotSupported";
    case 802: return "cudaErrorSystemNotReady";
    case 803: return "cudaErrorSystemDriverMismatch";
    case 804: return "cudaErrorCompatNotSupportedOnDevice";
    case 805: return "cudaErrorMpsConnectionFailed";
    case 806: return "cudaErrorMpsRpcFailure";
    case 807: return "cudaErrorMpsServerNotReady";
    case 808: return "cudaErrorMpsMaxClientsReached";
    case 809: return "cudaErrorMpsMaxConnectionsReached";
    case 810: return "cudaErrorMpsClientTerminated";
    case 900: return "cudaErrorStreamCaptureUnsupported";
    case 901: return "cudaErrorStreamCaptureInvalidated";
    case 902: return "cudaErrorStreamCaptureMerge";
    case 903: return "cudaErrorStreamCaptureUnmatched";
    case 904: return "cudaErrorStreamCaptureUnjoined";
    case 905: return "cudaErrorStreamCaptureIsolation";
    case 906: return "cudaErrorStreamCaptureImplicit";
    case 907: return "cudaErrorCapturedEvent";
    case 908: return "cudaErrorStreamCaptureWrongThread";
    case 909: return "cudaErrorTimeout";
    case 910: return "cudaErrorGraphExecUpdateFailure";
    case 911: return "cudaErrorExternalDevice";
    case 912: return "cudaErrorInvalidClusterSize";
    case 999: return "cudaErrorUnknown";
    default: return "unrecognized error code";
      /* clang-format on */
  }
}

/* HIP has no text for the errors that only these headers return. */
CW_HOST const char* cwGetErrorString(hipError_t error) {
  if (error == cwErrorInvalidTexture) return "invalid texture reference";
  if (error == cwErrorInvalidTextureBinding) return "the texture is not bound";
  if (error == cwErrorInvalidChannelDescriptor) return "invalid channel descriptor";
  if (error == cwErrorInvalidFilterSetting) return "only a texture read as floats can be filtered";
  if (error == cwErrorInvalidNormSetting) return "32-bit integers cannot be read as normalized";
  if (error == cwErrorInvalidSurface) return "invalid surface reference";
  return hipGetErrorString(error);
}

#endif
