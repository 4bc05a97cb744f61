"""argot_ultrascale, hollow inside: every bit of every descriptor, against cocotbext-pcie's."""

import random
from itertools import cycle

import cocotb
import pytest

from argot_rtl.spec import card, pcie
from argot_rtl.spec.card import FROM_ADAPTER, MSI_STATE, TO_ADAPTER
from tb.pcie import headers
from tb.support.draws import chance, near, resets
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word

FROM_IP, TO_IP = card.ULTRASCALE.bus.layouts
DEVICE_CONTROL, MSI_CONTROL, MSI_LOW, MSI_HIGH, MSI_DATA = POLLED = 0x1E, 0x12, 0x13, 0x14, 0x15
"""Dwords of the configuration space."""
RC_DISCONTINUE, CQ_DISCONTINUE, CQ_TYPE, FIRST_MESSAGE, REFUSAL_DWORDS = 42, 41, 75, 12, 5


def with_payload(frame, dwords):
    """Return a beat that begins with a frame's descriptor."""
    return packed([*frame.data[:dwords], random.getrandbits(256 - 32 * dwords)], 32)


class Adapter:
    def __init__(self):
        self.resets = resets(200, 50, gap=5)
        self.reset()

    def reset(self):
        self.space, self.turns = dict.fromkeys(POLLED, 0), cycle(POLLED)
        self.polled, self.reading, self.state = next(self.turns), 0, {}

    def stimulus(self):
        self.request, self.answer = headers.request(), headers.bar_answer()
        self.completion, self.asked = headers.completion(), headers.bar_request()
        self.completion[1].error_code, self.message = random.randrange(16), False
        cq = with_payload(self.asked[1].pack_us_cq(), 4)
        if chance(0.4):  # Any type but a read or a write of memory.
            code = random.randrange(2, 16)
            cq, self.message = cq & ~(15 << CQ_TYPE) | code << CQ_TYPE, code >= FIRST_MESSAGE
            self.asked[0]["kind"] = card.BarKind.UNSUPPORTED
        enables = self.asked[1].last_be << 4 | self.asked[1].first_be
        request = pcie.REQUEST_HEADER.pack(**self.request[0])
        answer = card.BAR_ANSWER.pack(**self.answer[0])
        return {
            "rst_ni": next(self.resets),
            "rq.data_o": random.getrandbits(256) & ~(2047 << 64) | near(1, 11) << 64,
            "card_i": random_word(
                TO_ADAPTER,
                request=random_word(pcie.REQUEST_BEAT, header=request),
                bar_answer=random_word(card.BAR_ANSWER_BEAT, header=answer),
            ),
            "hard_ip_i": random_word(
                FROM_IP,
                m_axis_rc_tdata=with_payload(self.completion[1].pack_us_rc(), 3),
                m_axis_cq_tdata=cq,
                m_axis_cq_tuser=random.getrandbits(80) << 8 | enables,
            ),
        }

    def rules(self, w):
        ip, given = FROM_IP.unpack(w["hard_ip_i"]), TO_ADAPTER.unpack(w["card_i"])
        to_ip = self.send(w, ip, given) | {"cfg_flr_done": given["reset_done"], "pcie_cq_np_req": 1}
        to_ip |= {f"m_axis_{name}_tready": w[f"{name}.ready_o"] for name in ("rc", "cq")}
        w["hard_ip_o"] = TO_IP.pack(cfg_mgmt_addr=self.polled, cfg_mgmt_read=self.reading, **to_ip)
        to_card = {"request_ready": w["rq.ready_o"], "bar_answer_ready": w["cc.ready_o"]}
        to_card |= self.receive(w, ip, given) | self.configuration()
        w["card_o"] = FROM_ADAPTER.pack(read_credits=ip["pcie_tfc_nph_av"], **to_card)

        self.state = {
            "max_payload": ip["cfg_max_payload"],
            "max_read_request": ip["cfg_max_read_req"],
        }
        self.state["bus_master"] = ip["cfg_function_status"] >> 2 & 1
        self.state["resetting"] = ip["cfg_flr_in_process"] & 1
        if self.reading and ip["cfg_mgmt_read_write_done"]:
            self.space[self.polled], self.polled = ip["cfg_mgmt_read_data"], next(self.turns)
        self.reading = not ip["cfg_mgmt_read_write_done"]
        if not w["rst_ni"]:
            self.reset()

    def configuration(self):
        space, tags = self.space, self.space[DEVICE_CONTROL] >> 8 & 1
        msi = {
            "enable": space[MSI_CONTROL] >> 16 & 1,
            "several": bool(space[MSI_CONTROL] >> 20 & 7),
        }
        msi |= {"address": space[MSI_HIGH] << 32 | space[MSI_LOW], "data": space[MSI_DATA] % 2**16}
        state = pcie.FUNCTION_STATE.pack(extended_tags=tags, **self.state)
        return {"function_state": state, "msi": MSI_STATE.pack(**msi)}

    def send(self, w, ip, given):
        (request, rq), (answer, cc), to_ip = self.request, self.answer, {}
        w["rq.header_i"], w["rq.long_header_i"] = packed(rq.pack_us_rq().data[:4], 32), 1
        w["cc.header_i"], w["cc.long_header_i"] = packed(cc.pack_us_cc().data[:3], 32), 0
        w["rq.dwords_i"] = request["dwords"] * request["write"]
        w["cc.dwords_i"] = answer["dwords"] or REFUSAL_DWORDS
        for stream, name, layout in (
            ("rq", "request", pcie.REQUEST_BEAT),
            ("cc", "bar_answer", card.BAR_ANSWER_BEAT),
        ):
            beat, prefix = layout.unpack(given[name]), f"s_axis_{stream}_t"
            w[f"{stream}.data_i"], w[f"{stream}.last_i"] = beat["data"], beat["last"]
            w[f"{stream}.valid_i"], w[f"{stream}.ready_i"] = (
                given[f"{name}_valid"],
                ip[prefix + "ready"],
            )
            to_ip |= {
                prefix + each: w[f"{stream}.{each}_o"] for each in ("data", "keep", "last", "valid")
            }
        enables = 0x0F if w[w("rq.data_o")[64:75]] == 1 else 0xFF
        return to_ip | {"s_axis_rq_tuser": enables * w["rq.first_o"]}

    def receive(self, w, ip, given):
        """Expect two flags above a completion's header, and one above a request's."""
        (completion, rc), (asked, _) = self.completion, self.asked
        for stream, header, discontinue in (
            ("rc", completion, RC_DISCONTINUE),
            ("cq", asked, CQ_DISCONTINUE),
        ):
            for name in "data", "last", "valid":
                w[f"{stream}.{name}_i"] = ip[f"m_axis_{stream}_t{name}"]
            w[f"{stream}.damaged_i"] = ip[f"m_axis_{stream}_tuser"] >> discontinue & 1
            w[f"{stream}.dwords_i"], w[f"{stream}.long_header_i"] = header["dwords"], stream == "cq"
        rc_bits, cq_bits = pcie.COMPLETION_HEADER.width, card.BAR_REQUEST.width
        flags = packed([rc.error_code >= 3, rc.error_code >= 6], 1)
        w["rc.header_i"] = flags << rc_bits | pcie.COMPLETION_HEADER.pack(**completion)
        w["cq.header_i"] = self.message << cq_bits | card.BAR_REQUEST.pack(**asked)

        rc_out, cq_out = w("rc.header_o"), w("cq.header_o")
        wrong, unwanted, message = map(int, (rc_out[rc_bits], rc_out[rc_bits + 1], cq_out[cq_bits]))
        w["rc.ready_i"], w["cq.ready_i"] = 1, given["bar_request_ready"] or message
        beat = {name: w[f"rc.{name}_o"] for name in ("data", "first", "last")}
        beat |= {"header": w[rc_out[:rc_bits]], "damaged": w["rc.damaged_o"] or wrong}
        request = {name: w[f"cq.{name}_o"] for name in ("data", "last", "damaged")}
        return {
            "completion": pcie.COMPLETION_BEAT.pack(**beat),
            "completion_valid": w["rc.valid_o"] and not unwanted,
            "bar_request": card.BAR_REQUEST_BEAT.pack(header=w[cq_out[:cq_bits]], **request),
            "bar_request_valid": w["cq.valid_o"] and not message,
        }


@cocotb.test(timeout_time=10, timeout_unit="us")
async def descriptors_and_the_configuration_are_translated(dut):
    adapter = Adapter()
    await Wires(dut).check(adapter.rules, adapter.stimulus, cycles=1000)


@pytest.mark.signoff("verilator")
def test_ultrascale(bench):
    bench.run("argot_ultrascale", hollow=ALL_MODULES)
