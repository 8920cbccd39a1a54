/* Nothing includes this, but the output of -E names it, for ccache to read.
 *
 * In its direct mode ccache would miss a change of the GPUs, which are in the environment, and of
 * headers that only the host's side includes. It leaves that mode for a file that has __TIME__.
 */
