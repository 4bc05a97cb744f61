"""argot_stratix10, hollow inside: every bit of every header, against cocotbext-pcie's encoding."""

import random
import struct

import cocotb
import pytest
from cocotbext.pcie.core.utils import PcieId

from argot_rtl.spec import card, pcie
from argot_rtl.spec.card import FROM_ADAPTER, MSI_STATE, TO_ADAPTER
from tb.pcie import headers
from tb.support.draws import near, resets
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word

FROM_IP, TO_IP = card.STRATIX10.bus.layouts
TX_READY_LATENCY, RX_READY_LATENCY, RX_DEPTH = 3, 17, 32
TYPE_BIT, COMPLETIONS = 24, (0b01010, 0b01011)
TYPES = {
    "completion": COMPLETIONS,
    "message": range(16, 32),
    "unsupported": [code for code in range(1, 16) if code not in COMPLETIONS],
}
"""The codes in a header's type field, other than 0 for memory."""


def dwords_of(tlp):
    header = tlp.pack_header()
    return struct.unpack(f">{len(header) // 4}I", header)


class Adapter:
    def __init__(self):
        self.resets = resets(200, 50, gap=5)
        self.reset()

    def reset(self):
        self.groups, self.resetting = dict.fromkeys((0, 3, 4, 6), 0), 0
        self.answering, self.inside_request, self.ready = False, False, [0] * TX_READY_LATENCY

    def stimulus(self):
        self.request, self.answer = headers.request(), headers.bar_answer()
        self.kind = random.choice(["completion", "bar_request"] * 2 + ["message", "unsupported"])
        self.arrived = (headers.completion if self.kind == "completion" else headers.bar_request)()
        (header, tlp), self.poisoned = self.arrived, random.getrandbits(1)
        tlp.ep = header.get("poisoned", self.poisoned)
        word = packed(dwords_of(tlp), 32)
        if self.kind in TYPES:
            word = word & ~(31 << TYPE_BIT) | random.choice(TYPES[self.kind]) << TYPE_BIT
        if self.kind == "unsupported":
            header["kind"] = card.BarKind.UNSUPPORTED
        request = pcie.REQUEST_HEADER.pack(**self.request[0])
        answer = card.BAR_ANSWER.pack(**self.answer[0])
        return {
            "rst_ni": next(self.resets),
            "rx.header_o": word | header.get("bar", 0) << 128,
            "rx_fifo.out_data_o": random.getrandbits(250) << 10 | near(0, 10),
            "rx_fifo.fill_o": random.randint(0, RX_DEPTH),
            "card_i": random_word(
                TO_ADAPTER,
                request=random_word(pcie.REQUEST_BEAT, header=request),
                bar_answer=random_word(card.BAR_ANSWER_BEAT, header=answer),
            ),
            "hard_ip_i": random_word(
                FROM_IP,
                tl_cfg_func=random.choice([0, 0, 0, near(0, 2)]),
                tl_cfg_add=near(random.choice(list(self.groups)), 5),
                tx_nph_cdts=near(0, 4) << 4 | random.getrandbits(4),
            ),
        }

    def rules(self, w):
        ip, given = FROM_IP.unpack(w["hard_ip_i"]), TO_ADAPTER.unpack(w["card_i"])
        to_card, to_ip = self.send(w, ip, given)
        to_card |= self.receive(w, ip) | self.configuration()
        # A beat that is on its way through the FIFO's registers needs room too.
        has_room = w.before("rx_fifo.fill_o") + RX_READY_LATENCY + 3 < RX_DEPTH
        to_ip |= {
            "rx_st_ready": has_room and w.before("rst_ni"),
            "flr_pf_done": given["reset_done"],
        }
        w["hard_ip_o"] = TO_IP.pack(**to_ip)
        w["card_o"] = None
        for name, value in to_card.items():
            w[w("card_o").field(FROM_ADAPTER, name)] = value
        self.resetting = ip["flr_pf_active"]
        if ip["tl_cfg_func"] == 0 and ip["tl_cfg_add"] in self.groups:
            self.groups[ip["tl_cfg_add"]] = ip["tl_cfg_ctl"]
        if not w["rst_ni"]:
            self.reset()

    def configuration(self):
        control, low, high, msi = self.groups.values()
        state = {"max_payload": control & 7, "max_read_request": control >> 3 & 7}
        state |= {"extended_tags": control >> 6 & 1, "bus_master": control >> 7 & 1}
        interrupt = {"enable": msi & 1, "several": bool(msi >> 2 & 7), "data": msi >> 16}
        return {
            "function_state": pcie.FUNCTION_STATE.pack(resetting=self.resetting, **state),
            "msi": MSI_STATE.pack(address=high << 32 | low, **interrupt),
        }

    def send(self, w, ip, given):
        own, ready = (
            PcieId(self.groups[0] >> 16 & 255, self.groups[0] >> 24 & 31, 0),
            w["tx.ready_o"],
        )
        self.request[1].requester_id = self.answer[1].completer_id = own
        header, tlp = self.answer if self.answering else self.request
        layout, name = (
            (card.BAR_ANSWER_BEAT, "bar_answer")
            if self.answering
            else (pcie.REQUEST_BEAT, "request")
        )
        beat, dwords = layout.unpack(given[name]), dwords_of(tlp)
        w["tx.header_i"], w["tx.long_header_i"] = 0 if self.answering else None, len(dwords) == 4
        w[w("tx.header_i")[: 32 * len(dwords)]] = packed(dwords, 32)
        w["tx.dwords_i"] = header["dwords"] * tlp.has_data()
        w["tx.data_i"], w["tx.last_i"] = beat["data"], beat["last"]
        w["tx.valid_i"], w["tx.ready_i"] = self.answering or given["request_valid"], self.ready[0]
        to_card = {
            "request_ready": ready and not self.answering,
            "bar_answer_ready": ready and self.answering,
        }
        to_card["read_credits"] = min(ip["tx_nph_cdts"], 2**pcie.READ_CREDIT_WIDTH - 1)
        to_ip = {
            "tx_st_data": w["tx.data_o"],
            "tx_st_sop": w["tx.first_o"],
            "tx_st_eop": w["tx.last_o"],
        }
        to_ip["tx_st_valid"] = w["tx.valid_o"] and self.ready[0]

        self.ready = [*self.ready[1:], ip["tx_st_ready"]]
        if self.answering:
            self.answering = not (ready and beat["last"])
        else:  # An answer goes first, but only between two requests.
            if ready and given["request_valid"]:
                self.inside_request = not beat["last"]
            self.answering = given["bar_answer_valid"] and not self.inside_request
        return to_card, to_ip

    def receive(self, w, ip):
        beat, queued = (
            w("rx_fifo.out_data_o"),
            (ip[f"rx_st_{name}"] for name in ("eop", "bar_range")),
        )
        w["rx_fifo.in_data_i"] = packed(queued, 1) << 256 | ip["rx_st_data"]
        w["rx_fifo.in_valid_i"], w["rx_fifo.out_ready_i"] = ip["rx_st_valid"], "rx.ready_o"
        w["rx.data_i"], w["rx.last_i"], w["rx.damaged_i"] = beat[:256], beat[256], 0
        w["rx.header_i"], w["rx.valid_i"] = (
            w[beat[257:]] << 128 | w[beat[:128]],
            "rx_fifo.out_valid_o",
        )
        w["rx.long_header_i"], w["rx.dwords_i"] = beat[29], w[beat[:10]] or 1024

        header, for_bars = self.arrived[0], self.kind in ("bar_request", "unsupported")
        out = {name: w[f"rx.{name}_o"] for name in ("data", "last")}
        w["rx.ready_i"] = w["bar_fifo.in_ready_o"] or not for_bars
        w["bar_fifo.in_valid_i"], w["bar_fifo.in_data_i"] = for_bars and w["rx.valid_o"], None
        w["bar_fifo.out_ready_i"] = w("card_i").field(TO_ADAPTER, "bar_request_ready")
        to_card = {
            "bar_request": "bar_fifo.out_data_o",
            "bar_request_valid": "bar_fifo.out_valid_o",
        }
        if for_bars:
            out |= {"header": card.BAR_REQUEST.pack(**header), "damaged": self.poisoned}
            w["bar_fifo.in_data_i"] = card.BAR_REQUEST_BEAT.pack(**out)
        elif self.kind == "completion":
            out |= {name: w[f"rx.{name}_o"] for name in ("first", "damaged")}
            word = pcie.COMPLETION_HEADER.pack(**header)
            to_card["completion"] = pcie.COMPLETION_BEAT.pack(header=word, **out)
        return to_card | {"completion_valid": self.kind == "completion" and w["rx.valid_o"]}


@cocotb.test(timeout_time=10, timeout_unit="us")
async def headers_and_the_configuration_are_translated(dut):
    adapter = Adapter()
    await Wires(dut).check(adapter.rules, adapter.stimulus, cycles=1000)


@pytest.mark.signoff("verilator")
def test_stratix10(bench):
    bench.run("argot_stratix10", hollow=ALL_MODULES)
