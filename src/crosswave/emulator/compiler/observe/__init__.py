"""Makes a kernel tell the checkers (emulator/checks) what it does. It runs only for `--check`.

The pass works on scalar form and adds no block. An `observe` operation calls the function `name`
for site `number`, if any running lane has args[0], and passes the values of args[1] and the lanes
that have args[2]. Its result, if it has one, is the lanes that the function returned.
"""
