"""The page that `nm playground` serves. All that it shows comes from a worker."""
