package spec

import (
	"reflect"
	"testing"
)

func TestComputedPortsAreThoseOfTheRelation(t *testing.T) {
	for size := 1; size <= 5; size++ {
		for _, hubs := range []int{1, size} {
			for _, loopback := range []bool{false, true} {
				var relation []Connection
				for i := range size {
					for j := range size {
						if i == j && loopback || i != j && min(i, j) < hubs {
							relation = append(relation, Connection{i, Port{Number: j}, j, Port{Number: i}})
						}
					}
				}
				want, _ := NewNetwork(size, relation)
				got, _ := byIndex(size, hubs, loopback)
				sameLinks := len(relation) == 0 && len(got.Links) == 0 || reflect.DeepEqual(got.Links, want.Links)
				if !sameLinks || !reflect.DeepEqual(got.Ports, want.Ports) {
					t.Errorf("%d processes, %d hubs, loopback %v:\ngot  %v\nwant %v", size, hubs, loopback, got, want)
				}
			}
		}
	}
}

func TestANetworkInUseIsShared(t *testing.T) {
	first, _ := byIndex(30, 30, false)
	if second, _ := byIndex(30, 30, false); second != first {
		t.Error("the network was built twice")
	}
}
