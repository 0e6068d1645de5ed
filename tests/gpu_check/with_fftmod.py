"""fftmod's own GPU arrays. These also run on the test double."""

from every_library import WritableArrayTests

import fftmod


class TestDeviceArray(WritableArrayTests):
    array_type = fftmod.DeviceArray

    def upload(self, values):
        return fftmod.to_device(values)

    def download(self, array):
        return array.get()
