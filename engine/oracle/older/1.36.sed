# The scheduler makes its own snapshot.
/WithNodeInfoSnapshot/d
s/profile.SetPodNominator\(c.nominees\)/&; c.snapshot = profile.SnapshotSharedLister().(*cache.Snapshot)/
