"""One open Vulkan device, which runs a compute shader on three arrays."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crosswave.devices.model import Sighting
from crosswave.devices.probes import vulkan as probe
from crosswave.diagnostics import CrosswaveError
from crosswave.matrix.vulkan.plan import Plan
from crosswave.matrix.vulkan.shader import spirv_for

Handle: TypeAlias = Any  # The bindings have no types.

_BINDINGS, _CONSTANT_BYTES = 3, 64
_ALIGNMENT = 256  # The most that a device may ask of a binding's offset.
_FULL_SUBGROUPS = 2  # A VkPipelineShaderStageCreateFlagBits that the bindings lack.
# This extension is newer than the bindings. Its three features are laid out as the memory model's.
_BF16, _BF16_FEATURES = "VK_KHR_shader_bfloat16", 1000141000


class Context:
    """It stays open until the process ends."""

    def __init__(self, sighting: Sighting) -> None:
        self._vk = vk = probe.load_bindings(sighting.source)
        with _variables(sighting.environment):
            instance = probe.open_instance(vk)
            self._physical = vk.vkEnumeratePhysicalDevices(instance)[sighting.index]
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(self._physical)
        self._family = next(
            n for n, f in enumerate(families) if f.queueFlags & vk.VK_QUEUE_COMPUTE_BIT
        )
        self._device = self._open(sighting)
        self._queue = vk.vkGetDeviceQueue(self._device, self._family, 0)
        self._pipelines: dict[Plan, Handle] = {}
        self._lock = threading.Lock()

        self._storage = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
        self._stage = vk.VK_SHADER_STAGE_COMPUTE_BIT
        bindings = [
            vk.VkDescriptorSetLayoutBinding(n, self._storage, 1, self._stage)
            for n in range(_BINDINGS)
        ]
        self._set_layout = self._create("DescriptorSetLayout", pBindings=bindings)
        constants = vk.VkPushConstantRange(self._stage, 0, _CONSTANT_BYTES)
        self._layout = self._create(
            "PipelineLayout", pSetLayouts=[self._set_layout], pPushConstantRanges=[constants]
        )

    def run(
        self, plan: Plan, arrays: Sequence[NDArray[Any]], constants: bytes, groups: Sequence[int]
    ) -> None:
        """Copies the arrays to the device, and the last one back."""
        vk, device = self._vk, self._device
        sizes = [-(-array.nbytes // _ALIGNMENT) * _ALIGNMENT for array in arrays]
        *offsets, total = accumulate(sizes, initial=0)
        with self._lock, ExitStack() as cleanup:
            if plan not in self._pipelines:
                self._pipelines[plan] = self._pipeline(plan)
            shared = (
                vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
            )
            cached = shared | vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
            staging, memory = self._buffer(total, [cached, shared], cleanup)
            local, _ = self._buffer(total, [vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT], cleanup)
            mapped = vk.vkMapMemory(device, memory, 0, total, 0)
            places = zip(arrays, offsets, strict=True)
            views = [np.ndarray(array.shape, array.dtype, mapped, at) for array, at in places]
            for view, array in zip(views, arrays, strict=True):
                view[...] = array

            descriptors = self._describe(local, offsets, sizes, cleanup)
            with self._commands(cleanup) as commands:
                vk.vkCmdCopyBuffer(commands, staging, local, 1, [vk.VkBufferCopy(0, 0, total)])
                self._barrier(commands, "TRANSFER", "COMPUTE_SHADER")
                point, data = vk.VK_PIPELINE_BIND_POINT_COMPUTE, vk.ffi.from_buffer(constants)
                vk.vkCmdBindPipeline(commands, point, self._pipelines[plan])
                vk.vkCmdBindDescriptorSets(
                    commands, point, self._layout, 0, 1, descriptors, 0, None
                )
                vk.vkCmdPushConstants(commands, self._layout, self._stage, 0, len(constants), data)
                vk.vkCmdDispatch(commands, *groups)
                self._barrier(commands, "COMPUTE_SHADER", "TRANSFER")
                last = vk.VkBufferCopy(offsets[-1], offsets[-1], sizes[-1])
                vk.vkCmdCopyBuffer(commands, local, staging, 1, [last])
                self._barrier(commands, "TRANSFER", "HOST")
            arrays[-1][...] = views[-1]

    def _open(self, sighting: Sighting) -> Handle:
        """Turns on every feature that a plan for this device may use, as far as it has them."""
        vk = self._vk
        wanted = {}
        if sighting.subgroup_size_control or sighting.cooperative_matrix:
            wanted[probe.SIZE_CONTROL] = "SubgroupSizeControlFeatures"
        if sighting.cooperative_matrix:
            wanted[probe.COOPERATIVE_MATRIX] = "CooperativeMatrixFeaturesKHR"
            wanted["VK_KHR_shader_float16_int8"] = "ShaderFloat16Int8Features"
            wanted["VK_KHR_vulkan_memory_model"] = "VulkanMemoryModelFeatures"
        if any(shape.a == "bf16" for shape in sighting.matrix_shapes):
            wanted[_BF16] = "VulkanMemoryModelFeatures"
        chain = None
        for extension, structure in wanted.items():
            chain = getattr(vk, f"VkPhysicalDevice{structure}")(pNext=chain)
            if extension == _BF16:
                chain.sType = _BF16_FEATURES
        if chain is not None:
            query = vk.VkPhysicalDeviceFeatures2(pNext=chain)
            vk.vkGetPhysicalDeviceFeatures2(self._physical, vk.ffi.addressof(query))
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self._family, pQueuePriorities=[1.0])
        # One that has become part of Vulkan itself may be missing from the list.
        listed = sorted(probe.extensions_of(vk, self._physical) & wanted.keys())
        description = vk.VkDeviceCreateInfo(
            pNext=chain, pQueueCreateInfos=[queue], ppEnabledExtensionNames=listed
        )
        return vk.vkCreateDevice(self._physical, description, None)

    def _create(self, kind: str, cleanup: ExitStack | None = None, **fields: object) -> Handle:
        description = getattr(self._vk, f"Vk{kind}CreateInfo")(**fields)
        made = getattr(self._vk, f"vkCreate{kind}")(self._device, description, None)
        if cleanup:
            cleanup.callback(getattr(self._vk, f"vkDestroy{kind}"), self._device, made, None)
        return made

    def _pipeline(self, plan: Plan) -> Handle:
        vk, code = self._vk, spirv_for(plan)
        size = vk.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo(
            requiredSubgroupSize=plan.subgroup
        )
        with ExitStack() as cleanup:
            stage = vk.VkPipelineShaderStageCreateInfo(
                pNext=size if plan.subgroup else None,
                flags=_FULL_SUBGROUPS if plan.shape else 0,
                stage=self._stage,
                module=self._create("ShaderModule", cleanup, codeSize=len(code), pCode=code),
                pName="main",
            )
            description = vk.VkComputePipelineCreateInfo(stage=stage, layout=self._layout)
            return vk.vkCreateComputePipelines(self._device, None, 1, [description], None)[0]

    def _buffer(self, size: int, choices: list[int], cleanup: ExitStack) -> tuple[Handle, Handle]:
        """A buffer and its memory, which has the first set of properties that the device offers."""
        vk, device = self._vk, self._device
        usage = vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
        usage |= vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
        buffer = self._create("Buffer", cleanup, size=size, usage=usage)
        needs = vk.vkGetBufferMemoryRequirements(device, buffer)
        offered = vk.vkGetPhysicalDeviceMemoryProperties(self._physical)
        kinds = [n for n in range(offered.memoryTypeCount) if needs.memoryTypeBits >> n & 1]
        fits = [n for c in choices for n in kinds if offered.memoryTypes[n].propertyFlags & c == c]
        if not fits:
            raise CrosswaveError("the Vulkan driver offers no memory for a storage buffer")
        request = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=fits[0])
        memory = vk.vkAllocateMemory(device, request, None)
        cleanup.callback(vk.vkFreeMemory, device, memory, None)
        vk.vkBindBufferMemory(device, buffer, memory, 0)
        return buffer, memory

    def _describe(
        self, buffer: Handle, offsets: list[int], sizes: list[int], cleanup: ExitStack
    ) -> Handle:
        vk = self._vk
        room = [vk.VkDescriptorPoolSize(self._storage, _BINDINGS)]
        pool = self._create("DescriptorPool", cleanup, maxSets=1, pPoolSizes=room)
        request = vk.VkDescriptorSetAllocateInfo(
            descriptorPool=pool, pSetLayouts=[self._set_layout]
        )
        sets = vk.vkAllocateDescriptorSets(self._device, request)
        ranges = [vk.VkDescriptorBufferInfo(buffer, *r) for r in zip(offsets, sizes, strict=True)]
        write = vk.VkWriteDescriptorSet(
            dstSet=sets[0],
            descriptorCount=_BINDINGS,
            descriptorType=self._storage,
            pBufferInfo=ranges,
        )
        vk.vkUpdateDescriptorSets(self._device, 1, [write], 0, None)
        return sets

    @contextmanager
    def _commands(self, cleanup: ExitStack) -> Iterator[Handle]:
        """Yields a command buffer to fill, then runs it to its end."""
        vk = self._vk
        pool = self._create("CommandPool", cleanup, queueFamilyIndex=self._family)
        request = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self._device, request)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        yield commands
        vk.vkEndCommandBuffer(commands)
        try:
            vk.vkQueueSubmit(self._queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
        finally:  # Even after Ctrl-C, nothing may be freed while the device uses it.
            vk.vkQueueWaitIdle(self._queue)

    def _barrier(self, commands: Handle, *stages: str) -> None:
        vk = self._vk
        written = vk.VK_ACCESS_MEMORY_WRITE_BIT
        barrier = vk.VkMemoryBarrier(
            srcAccessMask=written, dstAccessMask=written | vk.VK_ACCESS_MEMORY_READ_BIT
        )
        before, after = (getattr(vk, f"VK_PIPELINE_STAGE_{stage}_BIT") for stage in stages)
        vk.vkCmdPipelineBarrier(commands, before, after, 0, 1, [barrier], 0, None, 0, None)


@contextmanager
def _variables(changes: Mapping[str, str]) -> Iterator[None]:
    """The loader reads them as it makes an instance, and so leaves other drivers alone."""
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            del os.environ[name]
        os.environ.update(before)
